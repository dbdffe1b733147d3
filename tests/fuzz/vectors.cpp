// The solver's right-hand sides and guesses, as a table of text.
#include <cmath>

#include "quadriga/io/krylov/detail/table.hpp"
#include "tests/fuzz/fuzz.hpp"

int main(int argc, char** argv) {
  using namespace quadriga;
  return fuzz::run(argc, argv, [](std::string_view input) {
    io::TextFile file(fuzz::as_file(input));
    io::Entries const table = io::detail::read_table(fuzz::comm(), file, 3, "b", nullptr);
    fuzz::expect(table.rows == 3 || (table.rows == 1 && table.columns == 3), "the size that was asked for");
    fuzz::expect(std::ssize(table.share) == table.rows * table.columns, "a value for each place");
    for (auto const& [row, column, value] : table.share) {
      fuzz::expect(row >= 0 && row < table.rows && column >= 0 && column < table.columns, "indices in range");
      fuzz::expect(std::isfinite(value), "finite values");
    }
  });
}
