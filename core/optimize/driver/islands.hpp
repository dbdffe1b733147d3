// How a population is split into islands, and shared out over the ranks.
//
// With at least as many islands as ranks, each rank has whole islands, and an iteration sends nothing. With fewer, each
// rank makes and scores an even part of the members, and holds the small state of every island.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/optimize/driver/transfer.hpp"
#include "quadriga/core/optimize/objective.hpp"

namespace quadriga::optimize::detail {

/// For kernels. Islands and members are numbered from the first that this rank holds, unless they are called global.
struct Islands {
  int count;             ///< That this rank holds.
  int smallest, larger;  ///< The first `larger` of them have one member more than `smallest`.
  int global_island;     ///< Of island 0.
  int global_member;     ///< Of member 0.
  int first_own, own;    ///< The members that this rank makes and scores.

  [[nodiscard]] KOKKOS_INLINE_FUNCTION int first(int island) const {
    return island * smallest + (island < larger ? island : larger);
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int size(int island) const { return smallest + (island < larger ? 1 : 0); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int members() const { return first(count); }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int of(int member) const {
    if (count == 1) return 0;
    return member < first(larger) ? member / (smallest + 1) : (member - larger) / smallest;
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool owns(int member) const {
    return member >= first_own && member - first_own < own;
  }
};

class Layout {
 public:
  Layout(Context const& context, Index population, Index islands);

  [[nodiscard]] Islands const& islands() const { return islands_; }
  [[nodiscard]] Index population() const { return shares_.total(); }
  [[nodiscard]] Index all_islands() const { return all_islands_; }

  /// Whether every rank holds every island, and there are several ranks.
  [[nodiscard]] bool is_shared() const { return all_islands_ < shares_.ranks(); }

  /// Completes an array that has an element for each held member, of which this rank has set its own. Collective.
  template <class Element>
  void gather(Vector<Element> const& elements) {
    if (is_shared()) exchange_.all_gather(elements, shares_);
  }

  /// Completes an array of which each element was set by one rank, and is zero on the others. Collective.
  template <class Element>
  void merge(Vector<Element> const& elements) {
    // Summed as integers, all bits arrive unchanged.
    auto* const words = reinterpret_cast<std::uint32_t*>(elements.data());
    Index const count = length(elements) * Index{sizeof(Element)} / Index{sizeof(*words)};
    if (is_shared()) exchange_.all_reduce(Vector<std::uint32_t>(words, count), Reduce::sum);
  }

  /// Saves or restores an array that has equally many elements for each held island.
  template <class Element>
  void keep_of_islands(Transfer const& transfer, std::string const& name, Vector<Element> const& elements) const {
    keep(transfer, name, elements,
         {all_islands_, islands_.global_island, length(elements) / islands_.count, is_shared()});
  }

  /// The same with one element for each own member.
  template <class Element>
  void keep_of_members(Transfer const& transfer, std::string const& name, Vector<Element> const& elements) const {
    keep(transfer, name, elements, {population(), islands_.global_member + islands_.first_own, 1, false});
  }

  template <class T>
  void keep_of_members(Transfer const& transfer, std::string const& name, Points<T> const& points) const;

 private:
  struct Rows {
    Index total, first, elements_each;
    bool on_every_rank;
  };

  /// Real numbers are stored as doubles, and all else as the 64-bit words that hold it.
  template <class Element>
  void keep(Transfer const& transfer, std::string const& name, Vector<Element> const& elements,
            Rows const& rows) const {
    using Number = std::conditional_t<std::is_floating_point_v<Element>, double, Index>;
    constexpr Index width = ceil_div(sizeof(Element), sizeof(Number));
    std::vector<Element> host = to_host(context_->exec(), elements);
    std::vector<Number> numbers(host.size() * width);
    if constexpr (std::is_arithmetic_v<Element>) {
      std::copy(host.begin(), host.end(), numbers.begin());
    } else if (!host.empty()) {
      static_assert(sizeof(Element) % sizeof(Number) == 0);
      std::memcpy(numbers.data(), host.data(), host.size() * sizeof(Element));
    }
    Index const each = rows.elements_each * width;
    rows.on_every_rank ? transfer.whole(name, numbers)
                       : transfer.part(name, rows.total * each, rows.first * each, numbers);
    if (!transfer.restores() || host.empty()) return;
    if constexpr (std::is_arithmetic_v<Element>) {
      std::copy(numbers.begin(), numbers.end(), host.begin());
    } else {
      std::memcpy(static_cast<void*>(host.data()), numbers.data(), host.size() * sizeof(Element));
    }
    copy(context_->exec(), elements, host);
    context_->exec().fence();
  }

  Context const* context_;
  Index all_islands_;
  Partition shares_;
  Islands islands_{};
  Exchange exchange_;
};

}  // namespace quadriga::optimize::detail
