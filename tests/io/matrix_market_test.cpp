#include <gmock/gmock.h>

#include "quadriga/io/matrix/entries.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::io {
namespace {

using Triple = std::tuple<Index, Index, double>;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Triple> stored(std::string const& text) {
  std::vector<Triple> triples;
  for (auto const& entry : test::gather(read_matrix_market(test::context(), test::scratch_file("m.mtx", text)).share)) {
    triples.emplace_back(entry.row, entry.column, entry.value);
  }
  return triples;
}

TEST(MatrixMarket, ReadsTheSameMatrixHoweverItIsSaved) {
  for (char const* text : {
           "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 3 150\n2 1 -1\n",
           "%MatrixMarket MATRIX Coordinate Real GENERAL\r\n% note\r\n\r\n 2 3 2\r\n\r\n1 3 1.5D+02\r\n2 1 -1",
           "\xEF\xBB\xBF\n%%matrixmarket matrix coordinate integer general\n2,3,2\n1,3,+1.5e2\n% note\n2\t1\t-1  \n\n",
       }) {
    EXPECT_THAT(stored(text), ElementsAre(Triple{0, 2, 150}, Triple{1, 0, -1})) << text;
  }
  EXPECT_THAT(stored("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n"), ElementsAre(Triple{1, 0, 1}));
}

TEST(MatrixMarket, ArraysRunDownTheColumnsOfWhatIsStored) {
  EXPECT_THAT(stored("%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n"),
              ElementsAre(Triple{0, 0, 1}, Triple{1, 0, 2}, Triple{0, 1, 3}, Triple{1, 1, 4}));
  EXPECT_THAT(stored("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n"),
              ElementsAre(Triple{0, 0, 1}, Triple{1, 0, 2}, Triple{1, 1, 3}));
  EXPECT_THAT(stored("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"),
              ElementsAre(Triple{1, 0, 1}, Triple{2, 0, 2}, Triple{2, 1, 3}));
}

TEST(MatrixMarket, MirroringKeepsTheDiagonalOnceAndGivesTheRightSign) {
  for (Symmetry const symmetry : {Symmetry::symmetric, Symmetry::skew}) {
    Entries entries{.rows = 2, .columns = 2, .symmetry = symmetry, .share = {{0, 0, 0}, {1, 0, 3}}};
    mirror(entries);
    EXPECT_EQ(entries.symmetry, Symmetry::general);
    EXPECT_THAT(entries.share, ElementsAre(testing::FieldsAre(0, 0, 0), testing::FieldsAre(1, 0, 3),
                                           testing::FieldsAre(0, 1, symmetry == Symmetry::skew ? -3 : 3)));
  }
}

TEST(MatrixMarket, AnErrorNamesFileLineAndCause) {
  std::string const banner = "%%MatrixMarket matrix coordinate real symmetric\n";
  std::vector<std::pair<std::string, std::string>> const cases{
      {"", "m.mtx:1: expected a banner"},
      {"%%MatrixMarket matrix coordinate reel general\n", "m.mtx:1: the banner's field is 'reel'"},
      {banner, "m.mtx:2: the line ends where the number of rows was expected"},
      {banner + "2 3 0\n", "m.mtx:2: a 2 x 3 matrix cannot have symmetry"},
      {banner + "2 2 1\n\n3 1 1\n", "m.mtx:4: row 3 is outside the 2 x 2 matrix declared on line 2"},
      {banner + "2 2 1\n1 0 1\n", "indices start at 1"},
      {banner + "2 2 2\n1 1 1\n2 2 NaN\n", "m.mtx:4: expected the entry's value, a finite number, but found 'NaN'"},
      {banner + "2 2 1\n1 1 1 0\n", "m.mtx:3: expected only row, column and value"},
      {banner + "2 2 3\n1 1 1\n", "m.mtx:2: 3 entries are declared, but the file has 1"},
      {banner + "2 2 1\n1 1 1\n2 2 1\n", "m.mtx:2: 1 entries are declared, but the file has 2"},
      {"%%MatrixMarket matrix array real skew-symmetric\n2 2\n0\n1\n5\n",
       "m.mtx:2: 1 entries are declared, but the file has 3"},
      {"%%MatrixMarket matrix array complex general\n1 1\n0 1\n", "m.mtx:1: the matrix is complex"},
      {banner + "2 2 1000000000000000\n", "m.mtx:2: reading 1000000000000000 entries needs"},
  };
  for (auto const& one : cases) EXPECT_THAT(test::input_error([&] { stored(one.first); }), HasSubstr(one.second));
}

}  // namespace
}  // namespace quadriga::io
