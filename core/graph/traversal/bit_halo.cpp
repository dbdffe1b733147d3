#include "quadriga/core/graph/traversal/bit_halo.hpp"

#include "quadriga/core/device/launch.hpp"

namespace quadriga::graph::detail {
namespace {

/// The first place of each rank's vertices, and last the number of places.
Vector<Index> first_places_of(Exec const& exec, Partition const& owners, Places const& places) {
  auto firsts = to_device(exec, "quadriga::graph::first_places"_label, owners.offsets());
  ConstVector<Vertex> const vertices(places.vertices, places.count);
  device::for_each(
      exec, "quadriga::graph::first_places"_label, length(firsts),
      QUADRIGA_LAMBDA(Index rank) { firsts(rank) = device::lower_bound(vertices, firsts(rank)); });
  return firsts;
}

Vector<Vertex> vertices_in_slots(Exec const& exec, Places const& places, Vector<Index> const& first_places,
                                 Vector<Index> const& first_slots, Index slots) {
  return device::tabulate<Vertex>(
      exec, "quadriga::graph::slot_vertices"_label, slots, KOKKOS_LAMBDA(Index slot) {
        Index const owner = device::last_at_most(first_slots.data(), length(first_slots), slot);
        Index const place = first_places(owner) + slot - first_slots(owner);
        return place < first_places(owner + 1) ? places.vertices[place] : -1;
      });
}

}  // namespace

BitHalo::BitHalo(Context const& context, Partition const& owners, LocalGraph const& graph) {
  if (context.ranks() == 1) return;
  Exec const& exec = context.exec();
  first_places_ = first_places_of(exec, owners, graph.places());
  Partition const places(to_host(exec, first_places_));
  std::vector<Index> word_counts, slot_counts;
  for (int rank = 0; rank < context.ranks(); ++rank) {
    word_counts.push_back(ceil_div(places.count(rank), 32));
    slot_counts.push_back(32 * word_counts.back());
  }
  Partition const incoming = Partition::from_counts(word_counts), slots = Partition::from_counts(slot_counts);
  if (context.comm().any(slots.total() > max_vertices)) {
    throw InputError("a rank's arcs name too many vertices to pull; use --direction push");
  }
  Partition const outgoing = context.comm().incoming(incoming);
  first_slots_ = to_device(exec, "quadriga::graph::first_slots"_label, slots.offsets());
  vertices_ = vertices_in_slots(exec, graph.places(), first_places_, first_slots_, slots.total());
  exports_ = deliver(context, vertices_, slots);
  schedule_.assign(outgoing, incoming, context.rank());
  sent_ = allocate<std::uint32_t>("quadriga::graph::sent_bits"_label, outgoing.total());
  received_ = allocate<std::uint32_t>("quadriga::graph::received_bits"_label, incoming.total());
}

void BitHalo::to_slots(Exec const& exec, Vector<Vertex> const& places) const {
  Vector<Index> const first_places = first_places_, first_slots = first_slots_;
  device::for_each(
      exec, "quadriga::graph::to_slots"_label, length(first_places) > 0 ? length(places) : 0, QUADRIGA_LAMBDA(Index i) {
        Index const place = places(i), owner = device::last_at_most(first_places.data(), length(first_places), place);
        if (place >= 0) places(i) = static_cast<Vertex>(first_slots(owner) + place - first_places(owner));
      });
}

std::uint32_t const* BitHalo::gather(Exec const& exec, Exchange& exchange, std::uint32_t const* own_bits) const {
  if (length(first_places_) == 0) return own_bits;
  Vertex const* const exports = exports_.data();
  std::uint32_t* const sent = sent_.data();
  device::for_each(
      exec, "quadriga::graph::pack_bits"_label, length(sent_), QUADRIGA_LAMBDA(Index word) {
        std::uint32_t bits = 0;
        for (int bit = 0; bit < 32; ++bit) {
          Vertex const vertex = exports[32 * word + bit];
          bits |= std::uint32_t{vertex >= 0 && device::has_bit(own_bits, vertex)} << bit;
        }
        sent[word] = bits;
      });
  exchange.start(sent_, received_, schedule_);
  exchange.finish();
  return received_.data();
}

}  // namespace quadriga::graph::detail
