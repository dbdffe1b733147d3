#include <fmt/format.h>

#include <map>
#include <string>

#include "bench/solve/workloads.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/io/text/fields.hpp"

int main(int argc, char** argv) {
  using namespace quadriga;
  std::map<std::string, bool (*)(Context const&, Index)> const workloads{
      {"poisson", bench::poisson_product}, {"shuffled", bench::shuffled_product}, {"parse", bench::parse}};
  Index const size = argc == 3 ? io::parse_integer(argv[2]).value_or(0) : 0;
  World const world;
  try {
    Session const session(world);
    if (comm_of(session.context()).size() > 1) throw InputError("it runs on one rank");
    if (argc == 2) return bench::file_product(session.context(), argv[1]) ? 0 : 1;
    if (size < 1 || !workloads.contains(argv[1])) {
      throw InputError("give a sparse matrix's FILE, poisson SIDE, shuffled SIDE or parse MILLIONS");
    }
    return workloads.at(argv[1])(session.context(), size) ? 0 : 1;
  } catch (std::exception const& error) {
    fmt::print(stderr, "bench-solve: {}\n", error.what());
    world.abort(Failure::from(error).bad_input ? 2 : 3);
  }
}
