#include <fmt/format.h>

#include <map>
#include <string>

#include "bench/graph/workloads.hpp"
#include "quadriga/core/runtime/session.hpp"
#include "quadriga/io/text/fields.hpp"

int main(int argc, char** argv) {
  using namespace quadriga;
  std::map<std::string, bool (*)(Context const&, int)> const workloads{{"csr-to-coo", bench::csr_to_coo},
                                                                       {"bfs", bench::search},
                                                                       {"sssp", bench::shortest_paths},
                                                                       {"sample", bench::sample},
                                                                       {"read", bench::read_and_build}};
  Index const scale = argc == 3 ? io::parse_integer(argv[2]).value_or(0) : 0;
  if (scale < 8 || scale > 32 || !workloads.contains(argv[1])) {
    fmt::print(stderr, "Usage: bench-graph csr-to-coo|bfs|sssp|sample|read SCALE, with a scale from 8 to 32\n");
    return 2;
  }
  World const world;
  try {
    Session const session(world);
    return workloads.at(argv[1])(session.context(), static_cast<int>(scale)) ? 0 : 1;
  } catch (std::exception const& error) {
    fmt::print(stderr, "bench-graph: {}\n", error.what());
    world.abort(Failure::from(error).bad_input ? 2 : 3);
  }
}
