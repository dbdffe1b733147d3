// Multilevel partitioning with the graph spread over the devices. Each level merges vertices around an independent set,
// METIS splits the last on one host, and on the way back label propagation smooths the borders under a limit on the
// parts' sizes (Meyerhenke, Sanders and Schulz, IEEE TPDS 28, 2017).
#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "quadriga/core/comm/router.hpp"
#include "quadriga/core/device/bits.hpp"
#include "quadriga/core/device/scan.hpp"
#include "quadriga/core/sparse/convert.hpp"
#include "quadriga/core/sparse/detail/row_graph.hpp"
#include "quadriga/core/sparse/metis.hpp"

namespace quadriga::sparse::detail {
namespace {

/// A vertex's state while roots are chosen. Between these lies the random priority of one that is undecided.
constexpr std::int32_t beside_root = -1, is_root = std::numeric_limits<std::int32_t>::max();

/// Luby's algorithm, cut short: what is then undecided and beside no root becomes one.
Vector<std::int32_t> choose_roots(RowGraph const& graph) {
  constexpr int rounds = 8;
  Exec const& exec = graph.context().exec();
  Links const links = graph.links();
  auto states = graph.at_places<std::int32_t>(), next = graph.at_places<std::int32_t>();
  device::for_each(
      exec, "quadriga::sparse::draw_priorities"_label, links.rows,
      QUADRIGA_LAMBDA(Index row) { states(row) = std::int32_t(device::split_mix(0, links.first + row) >> 34); });
  for (int round = 1; round <= rounds; ++round) {
    graph.update(states);
    device::for_each(
        exec, "quadriga::sparse::choose_roots"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
          std::int32_t const own = next(row) = states(row);
          if (own == beside_root || own == is_root) return;
          std::int32_t highest = beside_root;
          for (auto [link, end] = links.of(row); link < end; ++link) {
            if (links.places[link] != row) highest = greater(highest, states(links.places[link]));
          }
          if (own > highest || round == rounds) next(row) = is_root;
          if (highest == is_root) next(row) = beside_root;
        });
    std::swap(states, next);
  }
  exec.fence();
  return states;
}

/// Which vertex of the next level each place belongs to.
struct Clusters {
  Partition shares;
  Vector<Index> of_place;
};

KOKKOS_INLINE_FUNCTION bool has_no_neighbour(Links const& links, Index row) {
  Index const first = links.offsets[row], count = links.offsets[row + 1] - first;
  return count == 0 || (count == 1 && links.places[first] == row);
}

/// A vertex joins the root to which it is most strongly linked. Those without neighbours go together in eights.
Clusters find_clusters(RowGraph const& graph) {
  Context const& context = graph.context();
  Exec const& exec = context.exec();
  Links const links = graph.links();
  Vector<std::int32_t> const states = choose_roots(graph);
  auto const lone_before = device::offsets_of(
      exec, "quadriga::sparse::count_lone"_label, links.rows,
      KOKKOS_LAMBDA(Index row) { return has_no_neighbour(links, row); });
  auto const roots_before = device::offsets_of(
      exec, "quadriga::sparse::count_roots"_label, links.rows,
      KOKKOS_LAMBDA(Index row) { return states(row) == is_root && !has_no_neighbour(links, row); });
  Index const roots = read_element(exec, roots_before, links.rows);
  Partition shares = context.comm().partition(roots + ceil_div(read_element(exec, lone_before, links.rows), 8));
  Index const first = shares.first(context.rank());
  auto const of_root = graph.at_places<Index>(), of_place = graph.at_places<Index>();
  device::for_each(
      exec, "quadriga::sparse::number_roots"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
        Index const number = has_no_neighbour(links, row) ? roots + lone_before(row) / 8 : roots_before(row);
        of_root(row) = states(row) == is_root ? first + number : -1;
      });
  graph.update(of_root);
  device::for_each(
      exec, "quadriga::sparse::join_roots"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
        Index chosen = of_root(row);
        double strongest = 0;
        for (auto [link, end] = links.of(row); link < end && states(row) != is_root; ++link) {
          Index const cluster = of_root(links.places[link]);
          double const strength = links.weight(link) + 0x1p-64 * double(device::split_mix(row, cluster));
          if (cluster < 0 || strength <= strongest) continue;
          strongest = strength;
          chosen = cluster;
        }
        of_place(row) = chosen;
      });
  graph.update(of_place);
  exec.fence();
  return {std::move(shares), of_place};
}

/// The links between clusters add up, and the sizes of their vertices add up on the diagonal.
Rows<double> contract(RowGraph const& graph, Clusters const& clusters) {
  Exec const& exec = graph.context().exec();
  Links const links = graph.links();
  Vector<Index> const cluster = clusters.of_place;
  Triplets<double> entries;
  {
    auto const starts = device::offsets_of(
        exec, "quadriga::sparse::count_outer_links"_label, links.rows, KOKKOS_LAMBDA(Index row) {
          Index count = 1;
          for (auto [link, end] = links.of(row); link < end; ++link)
            count += cluster(links.places[link]) != cluster(row);
          return count;
        });
    Index const total = read_element(exec, starts, links.rows);
    auto const rows = entries.rows = allocate<Index>("quadriga::sparse::entry_rows"_label, total);
    auto const columns = entries.columns = allocate<Index>("quadriga::sparse::entry_columns"_label, total);
    auto const values = entries.values = allocate<double>("quadriga::sparse::entry_values"_label, total);
    device::for_each(
        exec, "quadriga::sparse::list_outer_links"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
          Index next = starts(row);
          auto const add = [&](Index other, double value) {
            rows(next) = cluster(row);
            columns(next) = other;
            values(next++) = value;
          };
          add(cluster(row), double(links.sizes[row]));
          for (auto [link, end] = links.of(row); link < end; ++link) {
            if (Index const other = cluster(links.places[link]); other != cluster(row)) add(other, links.weight(link));
          }
        });
    exec.fence();
  }
  return assemble(graph.context(), clusters.shares, clusters.shares.total(), std::move(entries));
}

/// METIS needs every link both ways, and weights whose sum it can hold.
std::vector<Index> split_on_host(std::vector<Entry> const& entries, Index vertices, Index parts) {
  std::vector<Entry> arcs;
  double total = 0;
  for (Entry const& entry : entries) total += 2 * entry.value;
  auto const scaled = [factor = std::min(1.0, 0x1p29 / total)](double weight) {
    return std::max(1, static_cast<std::int32_t>(weight * factor));
  };
  std::vector<Index> offsets(vertices + 1);
  std::vector<std::int32_t> neighbours, arc_weights, vertex_weights(vertices);
  for (auto const& [row, column, value] : entries) {
    if (row == column) vertex_weights[row] = scaled(value);
    if (row != column) arcs.insert(arcs.end(), {{row, column, value}, {column, row, value}});
  }
  std::ranges::sort(arcs, {}, [](Entry const& arc) { return std::pair(arc.row, arc.column); });
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    if (i > 0 && arcs[i].row == arcs[i - 1].row && arcs[i].column == arcs[i - 1].column) {
      arc_weights.back() += scaled(arcs[i].value);
      continue;
    }
    neighbours.push_back(static_cast<std::int32_t>(arcs[i].column));
    arc_weights.push_back(scaled(arcs[i].value));
    ++offsets[arcs[i].row + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return metis_parts({offsets, neighbours, arc_weights, vertex_weights}, parts, {.imbalance = 10, .tries = 4});
}

/// The parts of this rank's vertices of a small graph.
Vector<Index> split_coarsest(Context const& context, Rows<double> const& matrix) {
  Exec const& exec = context.exec();
  Vector<Index> const rows = allocate<Index>("quadriga::sparse::entry_rows"_label, length(matrix.indices)),
                      columns = matrix.indices;
  Vector<double> const values = matrix.values;
  csr_to_coo(exec, matrix.offsets, rows, matrix.shares.first(context.rank()));
  auto const own = device::tabulate<Entry>(
      exec, "quadriga::sparse::entries"_label, length(rows), KOKKOS_LAMBDA(Index k) {
        return Entry{rows(k), columns(k), values(k)};
      });
  std::vector<Entry> const all = to_host(exec, deliver(context, own, only_for(0, context.ranks(), length(own))));
  std::vector<Index> const parts = context.comm().agree(
      [&] { return context.rank() == 0 ? split_on_host(all, matrix.columns, context.ranks()) : std::vector<Index>(); });
  return deliver(context, to_device(exec, "quadriga::sparse::coarsest_parts"_label, parts),
                 context.rank() == 0 ? matrix.shares : Partition::even(0, context.ranks()));
}

/// Each vertex takes the part of its cluster, of which this rank's are `coarse`.
template <class Part>
Parts inherit(RowGraph const& graph, Clusters const& clusters, Vector<Part> const& coarse) {
  Context const& context = graph.context();
  Vector<Index> const own = slice(clusters.of_place, 0, graph.rows());
  Router router(context);
  router.plan(own, clusters.shares.offsets());
  Vector<Index> const asked = router.send(own);
  Index const first = clusters.shares.first(context.rank());
  auto const answers = device::tabulate<std::int32_t>(
      context.exec(), "quadriga::sparse::look_up_parts"_label, length(asked),
      KOKKOS_LAMBDA(Index i) { return coarse(asked(i) - first); });
  Parts parts = graph.at_places<std::int32_t>();
  std::ignore = router.reply(answers, parts);
  return parts;
}

/// In each round half of the vertices may move to the part to which they are most strongly linked. Moves that gain
/// nothing count too, since they let steps in a border run off it. A part admits as many as it has room for, at random.
void smooth_borders(RowGraph const& graph, Parts const& parts) {
  constexpr int rounds = 24;
  Context const& context = graph.context();
  Exec const& exec = context.exec();
  Links const links = graph.links();
  int const ranks = context.ranks();
  auto const own_loads = zeros<Index>(exec, "quadriga::sparse::part_loads"_label, ranks);
  auto const sums = allocate<Index>("quadriga::sparse::part_loads"_label, 2 * Index{ranks});
  Vector<Index> const loads = slice(sums, 0, ranks), inflows = slice(sums, ranks, ranks);
  auto const wishes = allocate<std::int32_t>("quadriga::sparse::wished_parts"_label, links.rows);
  device::for_each(
      exec, "quadriga::sparse::weigh_parts"_label, links.rows,
      QUADRIGA_LAMBDA(Index row) { device::atomic_add(&own_loads(parts(row)), links.sizes[row]); });
  std::vector<Index> const at_first = to_host(exec, own_loads);
  Index const total = context.comm().all_reduce(std::reduce(at_first.begin(), at_first.end()), Reduce::sum);
  double const capacity = 1.03 * double(total) / ranks;
  Exchange exchange(context);
  for (int round = 1; round <= rounds; ++round) {
    graph.update(parts);
    copy(exec, loads, own_loads);
    zero(exec, inflows);
    device::for_each(
        exec, "quadriga::sparse::wish_parts"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
          wishes(row) = -1;
          if (device::split_mix(round, links.first + row) % 2 == 0) return;
          Bonds const bonds(links, parts.data(), row);
          int best = 0;
          for (int i = 1; i < bonds.count; ++i) best = bonds.weights[i] > bonds.weights[best] ? i : best;
          if (bonds.count == 0 || bonds.weights[best] < bonds.own) return;
          wishes(row) = bonds.parts[best];
          device::atomic_add(&inflows(wishes(row)), links.sizes[row]);
        });
    exchange.all_reduce(sums, Reduce::sum);
    device::for_each(
        exec, "quadriga::sparse::change_parts"_label, links.rows, QUADRIGA_LAMBDA(Index row) {
          std::int32_t const wish = wishes(row);
          if (wish < 0) return;
          double const draw = 0x1p-64 * double(device::split_mix(round, links.first + row));
          if (draw * double(inflows(wish)) >= capacity - double(loads(wish))) return;
          device::atomic_add(&own_loads(parts(row)), -links.sizes[row]);
          device::atomic_add(&own_loads(wish), links.sizes[row]);
          parts(row) = wish;
        });
  }
  exec.fence();
}

/// A level of a mesh has well under the links of the one before, once its clusters have as many neighbours as they
/// will.
std::optional<Parts> split_level(RowGraph const& graph, int level) {
  Context const& context = graph.context();
  Communicator const& comm = context.comm();
  Clusters const clusters = find_clusters(graph);
  Index const vertices = clusters.shares.total();
  if (vertices <= 4 * Index{context.ranks()}) return std::nullopt;
  Rows<double> coarse = contract(graph, clusters);
  Index const links = comm.all_reduce(length(coarse.indices), Reduce::sum);
  Parts parts;
  if (vertices <= 4096 + 256 * Index{context.ranks()} && links <= 256 * vertices) {
    parts = inherit(graph, clusters, split_coarsest(context, coarse));
  } else {
    if (double(links) > (level == 0 ? 1.25 : 0.8) * double(comm.all_reduce(graph.link_count(), Reduce::sum)))
      return std::nullopt;
    std::optional<Parts> const above = split_level(RowGraph(context, std::exchange(coarse, Rows<double>())), level + 1);
    if (!above) return std::nullopt;
    parts = inherit(graph, clusters, *above);
  }
  smooth_borders(graph, parts);
  return parts;
}

}  // namespace

std::optional<Parts> split_by_levels(RowGraph const& graph) { return split_level(graph, 0); }

}  // namespace quadriga::sparse::detail
