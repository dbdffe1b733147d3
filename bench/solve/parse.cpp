#include <fmt/format.h>
#include <fmt/os.h>
#include <unistd.h>

#include <random>

#include "bench/solve/workloads.hpp"
#include "quadriga/core/runtime/host_threads.hpp"
#include "quadriga/core/runtime/stopwatch.hpp"
#include "quadriga/io/matrix/entries.hpp"

namespace quadriga::bench {

bool parse(Context const& context, Index millions) {
  Index const count = millions * 1'000'000, size = count / 10;
  auto const path = std::filesystem::temp_directory_path() / fmt::format("quadriga-parse-{}.mtx", getpid());
  bool right = true;
  for (bool const pattern : {false, true}) {
    std::mt19937_64 random(1);
    double expected = 0, sum = 0;
    auto file = fmt::output_file(path.string());
    file.print("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n", pattern ? "pattern" : "real", size, size,
               count);
    for (Index k = 0; k < count; ++k) {
      Index const row = 1 + Index(random() % size), column = 1 + k / 10;
      double const value = pattern ? 1 : std::normal_distribution<>()(random);
      pattern ? file.print("{} {}\n", row, column) : file.print("{} {} {:.16e}\n", row, column, value);
      expected += value * double(row + column);
    }
    file.close();
    io::Entries entries;
    double const seconds = median_seconds(context, 5, [&] { entries = io::read_matrix_market(context, path); });
    for (auto const& entry : entries.share) sum += entry.value * double(entry.row + entry.column + 2);
    right &= sum == expected;
    fmt::print("Matrix Market, {}: {:.0f} MB/s a core on {}{}\n", pattern ? "pattern" : "17 digits",
               1e-6 * double(file_size(path)) / seconds / host_threads(), host_threads(), right ? "" : ", WRONG");
  }
  remove(path);
  return right;
}

}  // namespace quadriga::bench
