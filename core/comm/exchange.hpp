#pragma once

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "quadriga/core/comm/schedule.hpp"
#include "quadriga/core/runtime/backend.hpp"
#include "quadriga/core/runtime/context.hpp"
#include "quadriga/core/runtime/vector.hpp"

namespace quadriga {

/// Moves device data between ranks, through pinned host buffers unless MPI reads device memory.
/// Counts are 64-bit. The buffers grow on first use and are kept, so that repeating an exchange allocates nothing.
/// Every operation is collective and ordered with the context's kernels. On one rank, none waits for the device.
/// Between start() and finish(), the same object takes no other operation.
class Exchange {
 public:
  static constexpr Index unbounded = std::numeric_limits<Index>::max();

  explicit Exchange(Context const& context) : context_(&context) {}

  /// Begins the messages of a schedule, which must last until finish(). Kernels launched before that overlap them.
  template <class Send, class T>
  void start(Send const& send, Vector<T> const& receive, Schedule const& schedule) {
    static_assert(std::is_same_v<typename Send::non_const_value_type, T>);
    start_bytes(send.data(), receive.data(), schedule, sizeof(T), false);
  }

  /// Begins to send part r of `send`, as split by `outgoing`, to rank r, and to receive rank r's elements as part r
  /// of `receive`, as split by `incoming`. `most` is the same on every rank, and none sends or receives more elements.
  /// Where MPI can count that far, this is its own all-to-all. Without `most` it is a message for each part.
  template <class Send, class T>
  void start(Send const& send, Partition const& outgoing, Vector<T> const& receive, Partition const& incoming,
             Index most = unbounded) {
    static_assert(std::is_same_v<typename Send::non_const_value_type, T>);
    schedule_.assign(outgoing, incoming, context_->rank());
    start_bytes(send.data(), receive.data(), schedule_, sizeof(T), most <= std::numeric_limits<int>::max());
  }

  /// Completes start(): later kernels may read `receive` and overwrite `send`. It waits for the kernels that came
  /// before start(), and not for those after it.
  void finish();

  template <class Send, class T>
  void all_to_all(Send const& send, Partition const& outgoing, Vector<T> const& receive, Partition const& incoming,
                  Index most = unbounded) {
    start(send, outgoing, receive, incoming, most);
    finish();
  }

  /// Each rank holds its own part of `whole`, as split by `shares`, and gets the other ranks' parts.
  template <class T>
  void all_gather(Vector<T> const& whole, Partition const& shares) {
    all_gather_bytes(whole.data(), shares, sizeof(T));
  }

  /// Combines `values` element by element, in place. T is float, double, or a 32-bit or 64-bit integer.
  template <class T>
  void all_reduce(Vector<T> const& values, Reduce how) {
    if (context_->ranks() == 1) return;
    Index const bytes = length(values) * Index{sizeof(T)};
    void* const staged = landing(values.data(), bytes, receive_buffer_);
    move(staged, values.data(), 0, bytes);
    context_->exec().fence();
    context_->comm().all_reduce(std::span<T>(static_cast<T*>(staged), values.size()), how);
    move(values.data(), staged, 0, bytes);
  }

 private:
  void start_bytes(void const* send, void* receive, Schedule const& schedule, Index size, bool collective);
  void post_messages();
  void call_all_to_all();
  void all_gather_bytes(void* whole, Partition const& shares, Index size);

  /// Where MPI works on these bytes: in place if it can, or else in `buffer`.
  char* landing(void const* device, Index bytes, PinnedVector<char>& buffer);
  /// Copies bytes [first, end) between the device and their landing, unless those are one place. Asynchronous.
  void move(void* to, void const* from, Index first, Index end);

  /// The exchange that has been started, with the landings of its two arrays.
  struct Pending {
    Schedule const* schedule = nullptr;
    Index size = 0;
    char *out = nullptr, *in = nullptr;
    void* receive = nullptr;
    bool collective = false;
  };

  Context const* context_;
  PinnedVector<char> send_buffer_, receive_buffer_;
  std::shared_ptr<Event> packed_;
  Schedule schedule_;
  std::vector<MPI_Request> requests_;
  std::vector<int> counts_, displacements_;
  Pending pending_;
};

/// Sends part r of `elements`, as split by `outgoing`, to rank r, and returns what arrives, in the senders' order.
/// Collective. On one rank it returns `elements` itself.
template <class T>
Vector<T> deliver(Context const& context, Vector<T> const& elements, Partition const& outgoing) {
  if (context.ranks() == 1) return elements;
  Index all_elements = 0;
  Partition const incoming = context.comm().incoming(outgoing, &all_elements);
  auto received = allocate<T>("quadriga::comm::delivered"_label, incoming.total());
  Exchange exchange(context);
  exchange.all_to_all(elements, outgoing, received, incoming, all_elements);
  context.exec().fence();
  return received;
}

/// `count` elements for one rank, and none for the others.
inline Partition only_for(int rank, int ranks, Index count) {
  std::vector<Index> counts(ranks);
  counts[rank] = count;
  return Partition::from_counts(counts);
}

/// Sends each element to the rank that owns key(element), and returns what arrives. For verifiers, which work on the
/// host. Collective.
template <class T, class Key>
std::vector<T> send_to_owners(Context const& context, Partition const& owners, std::vector<T> elements,
                              Key const& key) {
  if (context.ranks() == 1) return elements;
  std::vector<std::vector<T>> by_rank(context.ranks());
  for (T const& element : elements) by_rank[owners.owner(key(element))].push_back(element);
  std::vector<Index> counts;
  elements.clear();
  for (auto const& part : by_rank) {
    counts.push_back(std::ssize(part));
    elements.insert(elements.end(), part.begin(), part.end());
  }
  auto const sent = to_device(context.exec(), "quadriga::comm::checked_elements"_label, elements);
  return to_host(context.exec(), deliver(context, sent, Partition::from_counts(counts)));
}

}  // namespace quadriga
