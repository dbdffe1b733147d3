#pragma once

#include <span>
#include <vector>

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/device/workspace.hpp"

namespace quadriga {

/// Sends elements to the ranks that own their keys, in one message for each pair of ranks, and carries answers back.
/// Its buffers grow and are kept. All is collective. On one rank nothing moves, and what goes in comes back as it is.
class Router {
 public:
  explicit Router(Context const& context) : context_(&context), exchange_(context) {}

  /// Element i is to go to the last rank r with starts[r] <= keys[i] >> shift, or else to rank 0.
  void plan(Vector<Index> const& keys, std::span<Index const> starts, int shift = 0);

  /// Returns what arrives, by sender and in each sender's order. It lives in `store`, which grows if it has to.
  /// T is any plain type.
  template <class T>
  [[nodiscard]] Vector<T> send(Vector<T> const& elements, Vector<T>& store);

  template <class T>
  [[nodiscard]] Vector<T> send(Vector<T> const& elements) {
    Vector<T> store;
    return send(elements, store);
  }

  /// Replaces `elements` by what arrives. It lets go of them first, and so needs less memory than send().
  template <class T>
  void move(Vector<T>& elements);

  /// Given an answer for each element that arrived, returns the answer for each element that was sent.
  /// It lives in `store`, which may be the memory of `answers`.
  template <class T>
  [[nodiscard]] Vector<T> reply(Vector<T> const& answers, Vector<T>& store);

  /// Elements of a distributed array: `share` is this rank's, as split by `shares`. Position -1 gives -1.
  /// They are valid until the next fetch.
  [[nodiscard]] Vector<Index> fetch(Vector<Index> const& share, Partition const& shares,
                                    ConstVector<std::int32_t> const& positions);

 private:
  Context const* context_;
  Exchange exchange_;
  Partition outgoing_, incoming_;
  Index all_elements_ = 0;  ///< Of all ranks.
  Vector<Index> places_;    ///< Of each element in the outgoing messages.
  Vector<Index> starts_, tallies_, run_starts_, asked_, fetched_;
  device::Workspace packed_, workspace_;
};

namespace detail {

template <class T>
void pack_messages(Exec const& exec, Vector<T> const& elements, Vector<Index> const& places, Vector<T> const& packed) {
  Kokkos::parallel_for(
      "quadriga::comm::pack_messages"_label, range(exec, length(packed)),
      QUADRIGA_LAMBDA(Index i) { packed(places(i)) = elements(i); });
}

}  // namespace detail

template <class T>
void Router::move(Vector<T>& elements) {
  if (context_->ranks() == 1) return;
  auto const packed = allocate<T>("quadriga::comm::packed"_label, outgoing_.total());
  detail::pack_messages(context_->exec(), elements, places_, packed);
  context_->exec().fence();
  elements = {};
  elements = allocate<T>("quadriga::comm::received"_label, incoming_.total());
  exchange_.all_to_all(packed, outgoing_, elements, incoming_, all_elements_);
  context_->exec().fence();
}

template <class T>
Vector<T> Router::send(Vector<T> const& elements, Vector<T>& store) {
  if (context_->ranks() == 1) return elements;
  Index const count = outgoing_.total();
  Vector<T> const packed(packed_.take<T>(count), count);
  detail::pack_messages(context_->exec(), elements, places_, packed);
  auto received = device::ensure(store, "quadriga::comm::received"_label, incoming_.total());
  exchange_.all_to_all(packed, outgoing_, received, incoming_, all_elements_);
  context_->exec().fence();
  return received;
}

template <class T>
Vector<T> Router::reply(Vector<T> const& answers, Vector<T>& store) {
  if (context_->ranks() == 1) return answers;
  Index const count = outgoing_.total();
  Vector<T> const packed(packed_.take<T>(count), count);
  exchange_.all_to_all(answers, incoming_, packed, outgoing_, all_elements_);
  auto ordered = device::ensure(store, "quadriga::comm::answers"_label, count);
  auto const places = places_;
  Kokkos::parallel_for(
      "quadriga::comm::unpack_answers"_label, range(context_->exec(), count),
      QUADRIGA_LAMBDA(Index i) { ordered(i) = packed(places(i)); });
  context_->exec().fence();
  return ordered;
}

/// A key that stands for `weight` elements.
struct KeySample {
  Index key = 0;
  double weight = 0;
};

inline constexpr Index samples_per_rank = 1024;

/// Samples of this rank's `keys`, drawn at random, whose weights add up to `weight`.
[[nodiscard]] std::vector<KeySample> sample_keys(Context const& context, Vector<Index> const& keys, double weight);

/// The first key of each rank, from 0, so that ranks get about equal shares of the samples' weight.
/// Every rank gives the same number of samples. Collective.
[[nodiscard]] std::vector<Index> balanced_starts(Context const& context, std::vector<KeySample> const& samples);

}  // namespace quadriga
