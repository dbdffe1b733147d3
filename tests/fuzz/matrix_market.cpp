#include <cmath>

#include "quadriga/io/matrix/entries.hpp"
#include "tests/fuzz/fuzz.hpp"

int main(int argc, char** argv) {
  using namespace quadriga;
  return fuzz::run(argc, argv, [](std::string_view input) {
    io::Entries entries = io::read_matrix_market(fuzz::context(), fuzz::as_file(input), io::Numbers::any);
    io::mirror(entries);
    fuzz::expect(entries.imaginary.empty() || entries.imaginary.size() == entries.share.size(), "a part for each");
    for (auto const& [row, column, value] : entries.share) {
      fuzz::expect(row >= 0 && row < entries.rows && column >= 0 && column < entries.columns, "indices in range");
      fuzz::expect(std::isfinite(value), "finite values");
    }
  });
}
