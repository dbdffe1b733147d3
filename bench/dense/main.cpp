// Times our linear algebra beside that of Kokkos Kernels. Where the ratio is at most 1.2, the library should do the
// job. Usage: bench-libraries [ELEMENTS [MATRIX_SIDE [CUBE_SIDE]]]
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "bench/dense/comparisons.hpp"
#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/session.hpp"

namespace quadriga::bench {
namespace {

Index size_from(char const* text, Index largest) {
  Index size = 0;
  char const* const end = text + std::strlen(text);
  if (std::from_chars(text, end, size).ptr == end && size >= 1 && size <= largest) return size;
  throw InputError(
      fmt::format("'{}' is not a size from 1 to {}; give [ELEMENTS [MATRIX_SIDE [CUBE_SIDE]]]", text, largest));
}

/// Returns whether all results agree.
bool compare_all(Context const& context, Index elements, Index matrix_side, Index cube_side) {
  bool agree = true;
  auto const print = [&](Comparison const& row) {
    bool const is_same = row.difference < 1e-10;  // Sums in another order differ by far less.
    fmt::print("| {:<28} | {:<24} | {:>10.1f} | {:>12.1f} | {:>14.2f} |{}\n", row.job, row.routine, 1e6 * row.ours,
               1e6 * row.library, row.library / row.ours, is_same ? "" : " WRONG");
    agree = agree && is_same;
  };
  fmt::print("| {:<28} | {:<24} | Ours (us)  | Library (us) | Library / ours |\n|---|---|---|---|---|\n",
             "Job, on " + backend_name(), "Library's routine");
  for (Comparison const& row : compare_vectors(context, elements)) print(row);
  print(compare_gemv(context, matrix_side));
  print(compare_spmv(context, cube_side));
  for (int const block : {4, 16}) print(compare_block_inverses(context, (cube_side + 1) / 2, block));
  for (int const size : {16, 64, 256}) print(compare_cholesky(context, size));
  return agree;
}

}  // namespace
}  // namespace quadriga::bench

int main(int argc, char** argv) {
  using namespace quadriga;
  World const world;
  try {
    // The library's matrices have 32-bit offsets.
    Index const elements = argc > 1 ? bench::size_from(argv[1], 1 << 30) : 1 << 24,
                matrix_side = argc > 2 ? bench::size_from(argv[2], 1 << 15) : 4096,
                cube_side = argc > 3 ? bench::size_from(argv[3], 640) : 256;
    Session const session(world);
    if (comm_of(session.context()).size() > 1) throw InputError("it runs on one rank");
    return bench::compare_all(session.context(), elements, matrix_side, cube_side) ? 0 : 1;
  } catch (std::exception const& error) {
    fmt::print(stderr, "bench-libraries: {}\n", error.what());
    world.abort(Failure::from(error).bad_input ? 2 : 3);
  }
}
