#include "quadriga/core/graph/storage/generate.hpp"

#include <string>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/graph/storage/random_steps.hpp"
#include "quadriga/core/runtime/random.hpp"

namespace quadriga::graph {
namespace {

constexpr Index max_scale = 30, max_side = 46340, edge_factor = 16;

/// A random bijection of the numbers of `bits` bits: adding, multiplying by an odd number and folding are each one.
KOKKOS_INLINE_FUNCTION Index scramble(std::uint32_t id, int bits, RandomBits const& key) {
  std::uint32_t const mask = (1U << bits) - 1;
  for (std::uint32_t const word : key.word) {
    id = (id + word) * 0x9e3779b1U & mask;
    id ^= id >> (bits + 1) / 2;
  }
  return id;
}

/// Descends into one quadrant of the adjacency matrix for each bit, with chances 0.57, 0.19, 0.19 and 0.05.
struct KroneckerEdge {
  int scale;
  std::uint64_t seed;
  RandomBits key;

  KOKKOS_FUNCTION Kokkos::pair<Index, Index> operator()(Index edge) const {
    constexpr auto a = static_cast<std::uint32_t>(0.57 * 0x1p32), ab = static_cast<std::uint32_t>(0.76 * 0x1p32),
                   abc = static_cast<std::uint32_t>(0.95 * 0x1p32);
    std::uint32_t source = 0, target = 0;
    for (int done = 0; done < scale; done += 4) {
      RandomBits const bits = random_bits(seed, edge, detail::first_quadrant_step + done / 4);
      for (std::uint32_t const word : bits.word) {
        std::uint32_t const quadrant = (word >= a ? 1U : 0U) + (word >= ab ? 1U : 0U) + (word >= abc ? 1U : 0U);
        source = source << 1 | quadrant >> 1;
        target = target << 1 | (quadrant & 1);
      }
    }
    int const surplus = -scale & 3;
    return {scramble(source >> surplus, scale, key), scramble(target >> surplus, scale, key)};
  }
};

/// First the edges along the rows, then those along the columns.
struct GridEdge {
  Index side;

  KOKKOS_FUNCTION Kokkos::pair<Index, Index> operator()(Index edge) const {
    Index const along_rows = side * (side - 1);
    if (edge >= along_rows) return {edge - along_rows, edge - along_rows + side};
    Index const left = edge + edge / (side - 1);
    return {left, left + 1};
  }
};

template <class Edge>
EdgeList generate(Context const& context, std::string const& name, Index vertices, Index entries, Edge const& edge,
                  GenerateOptions const& options) {
  Partition const shares = Partition::even(entries, context.ranks());
  Index const first = shares.first(context.rank()), count = shares.count(context.rank());
  require_build_memory(context, static_cast<double>(vertices) / context.ranks(), 2 * static_cast<double>(count),
                       options.weights, name);
  auto const ends = allocate<Index>("quadriga::graph::ends"_label, 2 * count);
  Kokkos::parallel_for(
      "quadriga::graph::generate_edges"_label, range(context.exec(), count), KOKKOS_LAMBDA(Index i) {
        auto const pair = edge(first + i);
        ends(2 * i) = pair.first;
        ends(2 * i + 1) = pair.second;
      });
  EdgeList edges{ends, std::nullopt, VertexIds::consecutive(context, 0, vertices), Listing::edges_once, false};
  if (options.weights) {
    std::uint64_t const seed = options.seed;
    edges.weights = device::tabulate<double>(
        context.exec(), "quadriga::graph::generate_weights"_label, count,
        KOKKOS_LAMBDA(Index i) { return random_bits(seed, first + i, detail::weight_step).uniform(); });
  }
  return edges;
}

void require_size(std::string const& what, Index size, Index most) {
  if (size < 1 || size > most) {
    throw InputError(what + " is from 1 to " + std::to_string(most) + ", not " + std::to_string(size));
  }
}

}  // namespace

EdgeList kronecker(Context const& context, Index scale, GenerateOptions const& options) {
  require_size("the scale of a Kronecker graph", scale, max_scale);
  KroneckerEdge const edge{static_cast<int>(scale), options.seed, random_bits(options.seed, 0, detail::scramble_step)};
  return generate(context, "a Kronecker graph of scale " + std::to_string(scale), Index{1} << scale,
                  edge_factor << scale, edge, options);
}

EdgeList grid(Context const& context, Index side, GenerateOptions const& options) {
  require_size("the side of a grid", side, max_side);
  return generate(context, "a grid of side " + std::to_string(side), side * side, 2 * side * (side - 1), GridEdge{side},
                  options);
}

}  // namespace quadriga::graph
