// What the columns of vectors and of spectra are taken for.
#include <gmock/gmock.h>

#include <numbers>

#include "quadriga/io/krylov/detail/table.hpp"
#include "quadriga/io/sphere/spectrum_file.hpp"
#include "tests/support/harness.hpp"

namespace quadriga::io {
namespace {

using testing::HasSubstr;

std::vector<double> vectors_in(std::string const& text, std::string const& name = "b") {
  TextFile file(test::scratch_file("vectors.csv", text));
  std::vector<double> values;
  for (auto const& entry : test::gather(detail::read_table(test::comm(), file, 2, name, nullptr).share)) {
    values.push_back(entry.value);
  }
  return values;
}

TEST(VectorColumns, RowNumbersLabelsAndCoordinatesAreNoVectors) {
  for (char const* text : {"node,load\n1,1.5\n2,-4\n", "i,value\n0,1.5\n1,-4\n", "x,y,b\n0,0,1.5\n0,1,-4\n",
                           "place;load\nleft end;1,5\n#2;-4\n", ",0\n0,1.5\n1,-4\n", "# index rhs\n7 1.5\n9 -4\n",
                           "date,load\n2024-01-02,1.5\n2024-01-03,-4\n"}) {
    std::vector<double> found;
    EXPECT_EQ(test::input_error([&] { found = vectors_in(text); }), "no error") << text;
    EXPECT_EQ(found, (std::vector{1.5, -4.0})) << text;
  }
  EXPECT_EQ(vectors_in("a,b\n1,2\n3,4\n"), (std::vector{1.0, 2.0, 3.0, 4.0}));
  EXPECT_EQ(vectors_in("b,x\n1,2\n3,4\n", "x"), (std::vector{2.0, 4.0}));
  EXPECT_THAT(test::input_error([] { vectors_in("re,im\n1,2\n3,4\n"); }), HasSubstr("complex"));
  EXPECT_THAT(test::input_error([] { vectors_in("x,y,load\n0,0,1\n0,1,2\n"); }), HasSubstr("coordinates"));
}

/// TT, EE and TE at l = 2, as D_l.
std::vector<double> spectra_in(std::string const& text, std::string const& name = "table.txt", bool holds_cl = false) {
  sphere::SkyModel const model = read_spectra({test::scratch_file(name, text)}, {}, holds_cl).model;
  double const factor = 3 / std::numbers::pi;
  return {factor * model.cl.at(2)[0][0], factor * model.cl.at(2)[1][1], factor * model.cl.at(2)[0][1]};
}

TEST(SpectrumColumns, NamesSayWhichSpectrumAndWhetherItIsClOrDl) {
  using Expected = std::vector<double>;
  for (auto const& [text, expected] : std::vector<std::pair<std::string, Expected>>{
           {"l Dl\n2 9\n", {9, 0, 0}},
           {"ell Cl\n2 9.42477796\n", {9, 0, 0}},
           {"l,l(l+1)Cl/2pi\n2,9\n", {9, 0, 0}},
           {"l power\n2 9\n", {9, 0, 0}},
           {" # l Dl -dDl +dDl\n2 9 1 3\n", {9, 0, 0}},
           {"# L TxT TxE TxP ExT ExE ExP PxT PxE PxP\n2 9 1 7 1 4 7 7 7 7\n", {9, 4, 1}},
           {"2 9 1 7 1 4 7 7 7 7\n", {9, 4, 1}},
           {"0 0 0 0 0 0\n0 0 0 0 0 0\n9.42477796 4.1887902 1 1.04719755 0 0\n", {9, 4, 1}},
           {"# EE TT\n0 0\n0 0\n4 9\n", {9, 4, 0}},
       }) {
    std::string const& table = text;
    Expected found;
    EXPECT_EQ(test::input_error([&] { found = spectra_in(table); }), "no error") << text;
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-7), expected)) << text;
  }
  std::string const planck = "# l Dl -dDl +dDl\n2 9 1 3\n";
  EXPECT_THAT(test::input_error([&] { spectra_in(planck, "CMB-TE-full.txt"); }), HasSubstr("none of the spectra"));
  EXPECT_THAT(test::input_error([&] { spectra_in(planck, "table.txt", true); }), HasSubstr("named as D_l"));
  EXPECT_THAT(test::input_error([] { spectra_in("l model low high\n2 9 8 10\n"); }), HasSubstr("name them TT"));
  EXPECT_THAT(test::input_error([] { spectra_in("l TT EE TE ET\n2 9 4 1 2\n"); }), HasSubstr("they differ"));
}

}  // namespace
}  // namespace quadriga::io
