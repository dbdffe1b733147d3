#include "quadriga/io/optimize/table_file.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

Table read_text(std::string const& text) {
  std::vector<std::string> const names{"x", "y"};
  return io::TableFile(comm(), {test::scratch_file("table.txt", text)}, names).read(names);
}

TEST(TableFile, TakesTablesAsPeopleSaveThem) {
  for (char const* text : {
           "x,y\n1,2.5\n-3,400\n",
           "\xef\xbb\xbf\"X\";\"Y\"\r\n\"1\";\"2.5\"\r\n\r\n;\r\n-3 ; 4D2;",
           "x;y\n1,0;2,5\n-3;400\n",
           "x y err\n# y vs x\n1 2.5 .1\n-3 400 .2\n",
           "site,x,y\n#1,1,2.5\n# moved\nA2,-3,400\n",
           "y\tx\n2.5\t1\n+4e2\t\t-3  \n\n",
           "Run 7: y against x, 12 May\n\n  x    y\n  mm   V\n  1  2.5 # first\n# none at 2\n -3  400",
           "# x y\n1,2.5\n-3,400\n",
           "x,y\n# x in mm, y in V\n1,2.5\n-3,400\n",
           ",x,note,y\n0,1,\"a, \"\"b\"\"\",2.5\n1,-3,,400\n",
           "taken at\tx (mm)\tremark\ty [V]\n2024-01-02 10:00\t1\t\t2.5\n2024-01-03 10:00\t-3\tit's fine\t400\n",
           "y = b1 * x + e\nb1 = 1 2\nData:   x   y\n  1.0E0  2.5E0\n -3  400\n",
       }) {
    EXPECT_EQ(read_text(text).columns, (std::vector<Point>{{1, -3}, {2.5, 400}})) << text;
  }
}

TEST(TableFile, SaysWhichLinesItPassesOver) {
  std::vector<std::string> const names{"x", "y"};
  io::TableFile file(comm(), {test::scratch_file("table.txt", "Run 7\nx,y\nmm,V\n1,2\n#2,4\n# remark\n3,6\n")}, names);
  EXPECT_EQ(file.read(names).rows(), 2);
  EXPECT_THAT(file.notes(), testing::ElementsAre(HasSubstr(":1: 'Run 7' is taken for a title"),
                                                 HasSubstr(":3: 'mm,V' is taken for a row of units"),
                                                 HasSubstr("one row is left out as a comment")));
}

TEST(TableFile, NamesTheCauseWhereItCannotBeSure) {
  std::vector<std::pair<std::string, std::string>> const cases{
      {"1,2\n3,4\n", "no header row names a column"},
      {"", "no header row"},
      {"x,z\n1,2\n", "has no column 'y'; it has 'x', 'z'"},
      {"x,y,y\n1,2,3\n", "more than one column 'y'"},
      {"x,y\n", ":1: no row of numbers follows"},
      {"x\ty\n1\t2,5\n",
       ":2: expected a finite number in the column 'y', but found '2,5'; write it with a decimal point"},
      {"x;y\n1;2,5\n2;1.200\n", ":3: '1.200' in the column 'y' could have decimals or thousands"},
      {"x,y\nn/a,n/a\n1,2\n", ":2: expected a finite number in the column 'x', but found 'n/a'"},
      {"site,x,y\n#1,1,\nA2,1,2\n", ":2: expected a finite number in the column 'y', but found nothing"},
      {"site,x,y\nA1,1,2\nA2,3,4\nTotal,4,6\n", ":4: this looks like a row of totals"},
      {"site,x,y\nA1,,\nA2,1,2\n", ":2: expected a finite number in the column 'x', but found nothing"},
      {"x,y\n1,2,5\n3,4\n", ":2: this row has 3 fields"},
      {"x y\n1 2\n3", ":3: this row has 1 fields"},
      {"x,y\n1,\n3,4\n", ":2: expected a finite number in the column 'y', but found nothing"},
      {"x y\n1 2\n3 nan\n", ":3: expected a finite number in the column 'y', but found 'nan'"},
      {"x,y\n1,2\n#N/A,4\n", ":3: expected a finite number in the column 'x'"}};
  for (auto const& entry : cases)
    EXPECT_THAT(test::input_error([&] { read_text(entry.first); }), HasSubstr(entry.second));
}

}  // namespace
}  // namespace quadriga::optimize
