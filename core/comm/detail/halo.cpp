#include "quadriga/core/comm/halo.hpp"

#include "quadriga/core/runtime/scalar.hpp"
#include "quadriga/core/sparse/detail/runs.hpp"

namespace quadriga::sparse {

template <class T>
Halo<T>::Halo(Context const& context, Partition const& shares, Vector<Index> const& wanted)
    : context_(&context),
      exchange_(context),
      first_(shares.first(context.rank())),
      incoming_(detail::split_sorted(context.exec(), wanted, shares)),
      outgoing_(context.comm().incoming(incoming_)),
      requested_(deliver(context, wanted, incoming_)),
      sent_(allocate<T>("quadriga::sparse::halo_sent"_label, outgoing_.total())),
      received_(allocate<T>("quadriga::sparse::halo_received"_label, incoming_.total())) {}

template <class T>
void Halo<T>::start(ConstVector<T> const& share) {
  auto const requested = requested_;
  auto const sent = sent_;
  Index const first = first_;
  if (length(sent) > 0) {
    Kokkos::parallel_for(
        "quadriga::sparse::pack_halo"_label, range(context_->exec(), length(sent)),
        QUADRIGA_LAMBDA(Index i) { sent(i) = share(requested(i) - first); });
  }
  exchange_.start(sent_, outgoing_, received_, incoming_);
}

template <class T>
ConstVector<T> Halo<T>::finish() {
  exchange_.finish();
  return received_;
}

template <class T>
Vector<T> Halo<T>::contributions() {
  zero(context_->exec(), received_);
  return received_;
}

template <class T>
void Halo<T>::add_to_owners(Vector<T> const& share) {
  exchange_.all_to_all(received_, incoming_, sent_, outgoing_);
  auto const requested = requested_;
  auto const from = viewed_as<RealOf<T>>(sent_), to = viewed_as<RealOf<T>>(share);
  Index const first = first_, width = parts<T>;
  Kokkos::parallel_for(
      "quadriga::sparse::add_to_owners"_label, range(context_->exec(), length(from)), QUADRIGA_LAMBDA(Index i) {
        Kokkos::atomic_fetch_add(&to((requested(i / width) - first) * width + i % width), from(i));
      });
}

template class Halo<float>;
template class Halo<double>;
template class Halo<ComplexSingle>;
template class Halo<ComplexDouble>;

}  // namespace quadriga::sparse
