// Where kernels run, and how they are labelled and launched.
#pragma once

#include <cstddef>
#include <string>

#include "quadriga/core/runtime/index.hpp"
#include "quadriga/core/runtime/kokkos_compat.hpp"

namespace quadriga {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;

/// Whether kernels run on the host's own cores. For choosing sizes, such as the work of one thread.
inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

namespace detail {

template <std::size_t Size>
struct LabelText {
  constexpr LabelText(char const (&literal)[Size]) {  // NOLINT(google-explicit-constructor): made from a literal.
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
  char text[Size]{};
};

}  // namespace detail

/// Passes a kernel's captures as launch arguments. Through constant memory, the default for large captures,
/// a launch waits for the one before it and cannot be replayed.
using AsArguments = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// "quadriga::room::effect"_label names a kernel. Kokkos takes a std::string, and this one is allocated only once.
template <detail::LabelText Text>
std::string const& operator""_label() {
  static std::string const label(Text.text);
  return label;
}

/// The policy of a kernel over [0, count).
inline auto range(Exec const& exec, Index count) {
  return Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, AsArguments>(exec, 0, count);
}

/// The policy of a kernel over teams. `Traits` may add Kokkos::LaunchBounds or a schedule.
template <class... Traits>
using Teams = Kokkos::TeamPolicy<Exec, AsArguments, Traits...>;
using Team = Teams<>::member_type;

/// The size of a team that has `threads` threads on a GPU. On the host, one thread does a team's work.
constexpr int team_size(int threads) { return runs_on_host ? 1 : threads; }

/// `count` teams of team_size(threads).
template <class... Traits>
Teams<Traits...> teams(Exec const& exec, Index count, int threads) {
  return Teams<Traits...>(exec, static_cast<int>(count), team_size(threads));
}

/// An array in a team's scratch memory.
template <class T>
using Scratch = Kokkos::View<T*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

/// Names a region of work for Kokkos Tools.
class Region {
 public:
  explicit Region(std::string const& label) { Kokkos::Profiling::pushRegion(label); }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace quadriga
