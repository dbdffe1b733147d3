#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "quadriga/io/text/text_file.hpp"
#include "tests/io/gzipped.hpp"

namespace quadriga::io {
namespace {

using test::comm;
using test::gzipped;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> numbers(std::string_view line) {
  std::vector<double> found;
  for (Fields fields(line); !fields.empty();) found.push_back(fields.real("a number"));
  return found;
}

TEST(Fields, ReadsNumbersAsPeopleWriteThem) {
  for (char const* line : {"1 150", "\t1\t1.5D+02 ", "+1,+1.5e2,", "1 ; 1.5d2;;", "\"1\",'150.'", "1 150 # note"}) {
    EXPECT_THAT(numbers(line), ElementsAre(1, 150)) << line;
  }
  for (char const* line : {"", " \t", ";;;", "# 1", "% 1", "\"# 1\",,"}) EXPECT_TRUE(Fields(line).empty()) << line;
  EXPECT_THAT(numbers("1e-400"), ElementsAre(0));
  EXPECT_EQ(parse_integer("9223372036854775807"), 9223372036854775807);
  EXPECT_EQ(parse_integer("1.2e1"), 12);
  EXPECT_EQ(parse_integer("010"), 10);
}

TEST(Fields, RefusesWhatIsAmbiguousOrNoNumber) {
  for (char const* line : {"1 2 0,5", "1;2;0,5"}) {
    EXPECT_THAT(test::input_error([&] { numbers(line); }), HasSubstr("decimal point")) << line;
  }
  for (char const* line : {"nan", "-Inf", "1e999", "1.5x", "1,,2", "+-1", "1d"}) {
    EXPECT_THAT(test::input_error([&] { numbers(line); }), HasSubstr("a finite number")) << line;
  }
  for (char const* text : {"9223372036854775808", "1.5", "1e17", "", "++5"})
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
}

TEST(Fields, PlainIntegersFollowTheSameRulesAsOthers) {
  auto const integers = [](std::string_view line) {
    std::vector<Index> found;
    for (Fields fields(line); !fields.empty();) found.push_back(fields.integer("an id"));
    return found;
  };
  for (char const* line : {"7 10 -3", "7\t10 -3", "7,010,-3", "7; 1e1;-3", "7 10.0 -3 #4", "7  10  -3"}) {
    EXPECT_THAT(integers(line), ElementsAre(7, 10, -3)) << line;
  }
  EXPECT_THAT(integers("999999999999999999 9223372036854775807 1"),
              ElementsAre(999999999999999999, 9223372036854775807, 1));
  EXPECT_THAT(test::input_error([&] { integers("1 2,3"); }), HasSubstr("both blanks and commas"));
  for (char const* line : {"9223372036854775808 1", "1-2", "1:2 3", "1,,2"}) {
    EXPECT_THAT(test::input_error([&] { integers(line); }), HasSubstr("a whole number")) << line;
  }
}

std::vector<Index> read_integers(std::filesystem::path const& path, BlankLines blanks = BlankLines::skip) {
  TextFile file = comm().agree([&] { return TextFile(path); });
  comm().agree([&] { file.skip(); });
  auto const parse = [](Fields& fields, std::vector<Index>& found) {
    found.push_back(fields.empty() ? -1 : fields.integer("an id"));
  };
  return test::gather(file.parse_body<Index>(comm(), parse, blanks));
}

TEST(TextFile, GivesEachLineToOneRankInOrderWhereverTheSharesAreCut) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::string const end = std::array{"\n", "\r\n", "\r"}[trial % 3];
    std::string text = trial % 2 == 0 ? "\xEF\xBB\xBFheader" : "header";
    std::vector<Index> expected;
    for (int line = trial / 2; line > 0; --line) {
      bool const blank = line > 1 && random() % 4 == 0;
      expected.push_back(blank ? -1 : Index(random() % 1000));
      text += end + (blank ? "" : std::string(random() % 50 == 0 ? 700 : 0, ' ') + std::to_string(expected.back()));
    }
    if (trial % 4 == 0) text += end;
    auto const path = trial % 5 == 0 ? gzipped("lines.gz", text) : test::scratch_file("lines", text);
    EXPECT_EQ(read_integers(path, BlankLines::parse), expected) << trial;
    std::erase(expected, -1);
    EXPECT_EQ(read_integers(path), expected) << trial;
  }
}

TEST(TextFile, ReadsManyBlocksAndNamesTheFirstBadLine) {
  std::vector<Index> expected(300'000);
  std::iota(expected.begin(), expected.end(), 0);
  std::string text = "header\r\n";
  for (Index const id : expected) text += std::to_string(id) + std::string(60, ' ') + "\r\n";
  EXPECT_EQ(read_integers(test::scratch_file("long", text)), expected);
  for (char const* id : {"\n299990 ", "\n170000 "}) text[text.find(id) + 1] = 'x';
  EXPECT_THAT(test::input_error([&] { read_integers(gzipped("long.gz", text)); }),
              HasSubstr("long.gz:170002: expected an id, a whole number below 2^63, but found 'x70000'"));
}

TEST(TextFile, RefusesAFileThatIsMissingOrCutShort) {
  EXPECT_THAT(test::input_error([] { read_integers(test::scratch_path("absent")); }),
              HasSubstr("absent: cannot be read: No such"));
  EXPECT_THAT(test::input_error([] { read_integers(test::scratch_path("")); }), HasSubstr("is a folder"));
  auto const path = gzipped("cut.gz", "header\n1\n2\n3\n");
  if (comm().rank() == 0) std::filesystem::resize_file(path, std::filesystem::file_size(path) - 6);
  comm().barrier();
  EXPECT_THAT(test::input_error([&] { read_integers(path); }), HasSubstr("cut.gz: unexpected end of file"));
}

}  // namespace
}  // namespace quadriga::io
