#include "quadriga/core/graph/algorithms/partition.hpp"

#include <cmath>

#include "quadriga/core/graph/storage/generate.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;

TEST(Partition, CountsAreExactForAnyNumberOfParts) {
  for (bool const directed : {true, false}) {
    Entries const entries = random_entries(4, 100, 900, 3);
    PlainGraph const plain = plain_graph(entries, directed);
    Graph const graph = make_graph(entries, directed);
    for (Index const parts : {1, 7, 99, 20000}) {
      for (auto const method : {PartitionMethod::modulo, PartitionMethod::range}) {
        std::map<Index, Index> part;
        std::vector<Index> sizes(parts), expected;
        Index const count = std::ssize(plain);
        Index run = 0, cut = 0;
        for (auto const& [id, arcs] : plain) {
          if (sizes[run] == count / parts + (run < count % parts ? 1 : 0) && method == PartitionMethod::range) ++run;
          expected.push_back(part[id] = method == PartitionMethod::modulo ? id % parts : run);
          ++sizes[expected.back()];
        }
        for (auto const& [id, arcs] : plain) {
          for (auto const& [target, weight] : arcs)
            cut += part[id] != part[target] && (directed || id < target) ? 1 : 0;
        }
        Partitioner partitioner(context(), graph, {parts, method});
        PartitionResult result = partitioner.run();
        EXPECT_EQ(whole(result.part), expected);
        EXPECT_EQ(result.sizes, sizes);
        EXPECT_EQ(result.edge_cut, cut);
        EXPECT_TRUE(verify_partition(context(), graph, {parts, method}, result));
        ++result.edge_cut;
        EXPECT_FALSE(verify_partition(context(), graph, {parts, method}, result));
      }
    }
  }
}

TEST(Metis, CutsAGridNearlyAsItsQuartersDo) {
  Graph const graph = build(context(), grid(context(), 40));
  PartitionOptions const options{4, PartitionMethod::metis};
  Partitioner partitioner(context(), graph, options);
  PartitionResult const& result = partitioner.run();
  EXPECT_LE(result.edge_cut, 110);  // The quarters cut 80, and four strips 120.
  EXPECT_LE(result.balance, 1.04);
  EXPECT_TRUE(verify_partition(context(), graph, options, result));
}

TEST(Metis, IsBalancedWhereMetisIsNot) {
  for (Entries const& entries : {star(60), path(9), Entries{{1, 1, 1}, {2, 2, 1}, {3, 3, 1}}}) {
    Graph const graph = make_graph(entries, true);
    for (Index const parts : {1, 2, 7, 30, 100}) {
      PartitionOptions const options{parts, PartitionMethod::metis};
      Partitioner partitioner(context(), graph, options);
      PartitionResult const& result = partitioner.run();
      double const mean = static_cast<double>(graph.ids.count()) / static_cast<double>(parts);
      EXPECT_LE(std::ranges::max(result.sizes), std::max(1.25 * mean, std::ceil(mean)));
      EXPECT_GE(std::ranges::min(result.sizes), std::min(0.75 * mean, std::floor(mean)));
      EXPECT_TRUE(verify_partition(context(), graph, options, result));
    }
  }
}

}  // namespace
}  // namespace quadriga::graph
