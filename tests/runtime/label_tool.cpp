// A library of Kokkos Tools that prints each label once, as "label KIND NAME" on standard error.
#include <impl/Kokkos_Profiling_C_Interface.h>

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>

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
void kokkosp_allocate_data(Kokkos_Profiling_SpaceHandle, char const* name, void const*, std::uint64_t) {
  note("view", name);
}
}
