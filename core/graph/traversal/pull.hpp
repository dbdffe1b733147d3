// The kernel of a pull (Beamer, Asanovic and Patterson, SC 2012). A vertex first tries its in-neighbour of highest
// degree, which is stored apart and is usually the first to be reached, so most vertices never read their arcs.
#pragma once

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/traversal/queue.hpp"

namespace quadriga::graph::detail {

struct PullJob {
  Queue to;  ///< Only its tally is filled.
  Index const* offsets;
  Vertex const *sources, *likeliest;  ///< As slots of a BitHalo.
  Vertex const* vertices;             ///< In each slot, unless that is the slot itself.
  std::uint32_t const* frontier;      ///< A bit for each slot.
  std::uint32_t *settled, *found;
  Index first_word, words;
};

template <class Adopt>
struct Pull {
  static constexpr int batch = 4, rounds_alone = 4;

  PullJob job;
  Adopt adopt;

  /// What became of the vertices of one word.
  struct Verdicts {
    std::uint32_t found = 0;
    std::uint32_t hopeless = 0;  ///< They have no in-arcs.
  };

  KOKKOS_FUNCTION void operator()(device::Block const& block, device::Unshared& /*shared*/) const {
    device::Warp const warp(block);
    Index const warps_in_block = ceil_div(block.threads, device::warp_size);
    Index const each = ceil_div(job.words, block.count * warps_in_block);
    Index const start = job.first_word + (block.index * warps_in_block + block.thread / device::warp_size) * each;
    Index const end = lesser(start + each, job.first_word + job.words);
    device::Counter tally = 0;
    for (Index first = start; first < end; first += warp.width()) {
      Index const word = first + warp.lane();
      std::uint32_t const open = word < end ? ~job.settled[word] & own_bits(word, job.to.first, job.to.rows) : 0;
      Verdicts own;
      for (device::LaneMask left = warp.ballot(open != 0); left != 0; left &= left - 1) {
        int const lane = device::warp_size == 1 ? 0 : device::lowest_bit(left);
        Verdicts const verdicts = device::warp_size == 1
                                      ? search_alone(word, open, tally)
                                      : search_together(warp, first + lane, warp.shuffle(lane, open), tally);
        if (lane == warp.lane()) own = verdicts;
      }
      if (word < end) job.found[word] = own.found;
      if ((own.found | own.hopeless) != 0) job.settled[word] |= own.found | own.hopeless;
    }
    tally = warp.sum(tally);
    if (warp.leads() && tally != 0) device::atomic_add(&job.to.tally->packed, tally);
  }

  KOKKOS_FUNCTION void take(Vertex vertex, Vertex parent, device::Counter& tally) const {
    adopt(vertex, job.vertices == nullptr ? parent : job.vertices[parent]);
    tally += (device::Counter{1} << job.to.arc_bits) + job.to.degree(vertex);
  }

  KOKKOS_FUNCTION Verdicts search_alone(Index word, std::uint32_t open, device::Counter& tally) const {
    Verdicts verdicts;
    for (; open != 0; open &= open - 1) {
      std::uint32_t const bit = open & (~open + 1);
      auto const vertex = static_cast<Vertex>(32 * word + device::lowest_bit(open));
      Index const row = vertex - job.to.first;
      Vertex parent = job.likeliest[row];
      if (parent < 0) {
        verdicts.hopeless |= bit;
        continue;
      }
      if (!device::has_bit(job.frontier, parent)) {
        Index arc = job.offsets[row];
        Index const end = job.offsets[row + 1];
        if (end - arc == 1) continue;
        while (arc < end && !device::has_bit(job.frontier, job.sources[arc])) ++arc;
        if (arc == end) continue;
        parent = job.sources[arc];
      }
      take(vertex, parent, tally);
      verdicts.found |= bit;
    }
    return verdicts;
  }

  KOKKOS_FUNCTION Verdicts search_together(device::Warp const& warp, Index word, std::uint32_t open,
                                           device::Counter& tally) const {
    Verdicts verdicts;
    for (int done = 0; done < 32; done += warp.width()) {
      int const bit = done + warp.lane();
      bool const is_open = bit < 32 && (open >> bit & 1) != 0;
      Index const row = 32 * word + bit - job.to.first;
      Vertex const likeliest = is_open ? job.likeliest[row] : -1;
      Vertex parent = -1;
      IndexRange arcs{0, 0};
      if (likeliest >= 0) {
        arcs = {job.offsets[row], job.offsets[row + 1]};
        if (device::has_bit(job.frontier, likeliest)) parent = likeliest;
        if (arcs.end - arcs.first == 1) arcs.first = arcs.end;
      }
      for (int round = 0; round < rounds_alone && parent < 0 && arcs.first < arcs.end; ++round, arcs.first += batch) {
        parent = try_batch(arcs, 0, 1);
      }
      for (device::LaneMask left = warp.ballot(parent < 0 && arcs.first < arcs.end); left != 0; left &= left - 1) {
        int const lane = device::lowest_bit(left);
        Vertex const source = try_rest(warp, warp.shuffle(lane, arcs));
        if (lane == warp.lane()) parent = source;
      }
      if (parent >= 0) take(static_cast<Vertex>(32 * word + bit), parent, tally);
      verdicts.found |= static_cast<std::uint32_t>(warp.ballot(parent >= 0)) << done;
      verdicts.hopeless |= static_cast<std::uint32_t>(warp.ballot(is_open && likeliest < 0)) << done;
    }
    return verdicts;
  }

  /// A source in the frontier among a few of `arcs`, or -1.
  [[nodiscard]] KOKKOS_FUNCTION Vertex try_batch(IndexRange const& arcs, int skip, int stride) const {
    Vertex sources[batch], parent = -1;
    for (int i = 0; i < batch; ++i) sources[i] = job.sources[lesser(arcs.first + skip + i * stride, arcs.end - 1)];
    for (Vertex const source : sources) parent = device::has_bit(job.frontier, source) ? source : parent;
    return parent;
  }

  [[nodiscard]] KOKKOS_FUNCTION Vertex try_rest(device::Warp const& warp, IndexRange arcs) const {
    for (; arcs.first < arcs.end; arcs.first += batch * warp.width()) {
      Vertex const source = try_batch(arcs, warp.lane(), warp.width());
      if (device::LaneMask const hits = warp.ballot(source >= 0); hits != 0)
        return warp.shuffle(device::lowest_bit(hits), source);
    }
    return -1;
  }
};

}  // namespace quadriga::graph::detail
