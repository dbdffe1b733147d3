// A library of Kokkos Tools that prints each label once, as "label KIND NAME" on standard error.
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>

/// Not in the unnamed namespace, or nvcc would not export the function that takes it.
struct SpaceHandle {
  char name[64];
};

namespace {

void note(std::string const& kind, char const* name) {
  static std::mutex turn;
  static std::set<std::string> seen;
  std::lock_guard const lock(turn);
  auto const [line, is_new] = seen.insert("label " + kind + " " + name + "\n");
  if (is_new) std::fputs(line->c_str(), stderr);
}

}  // namespace

extern "C" {

void kokkosp_begin_parallel_for(char const* name, std::uint32_t, std::uint64_t*) { note("kernel", name); }
void kokkosp_begin_parallel_reduce(char const* name, std::uint32_t, std::uint64_t*) { note("kernel", name); }
void kokkosp_begin_parallel_scan(char const* name, std::uint32_t, std::uint64_t*) { note("kernel", name); }
void kokkosp_allocate_data(SpaceHandle, char const* name, void const*, std::uint64_t) { note("view", name); }
}
