#include <algorithm>
#include <set>

#include "quadriga/core/device/atomic.hpp"
#include "quadriga/core/graph/advance.hpp"
#include "tests/graph/layers_example.hpp"
#include "tests/graph/plain_graph.hpp"

namespace quadriga::graph {
namespace {

using test::context;

std::vector<Vertex> members(Frontier const& frontier) {
  auto all = test::gather(to_host(exec(), frontier.own()));
  std::ranges::sort(all);
  return all;
}

struct EveryThird {
  KOKKOS_FUNCTION bool operator()(Vertex vertex) const { return vertex % 3 == 0; }
};

TEST(Frontier, FiltersAndChangesForm) {
  Graph const graph = make_graph(path(101), false);
  Frontier all(context(), graph), some(context(), graph);
  all.assign_all();
  filter(all, some, EveryThird{});
  EXPECT_EQ(all.arcs(), 200);
  EXPECT_EQ(some.size(), 34);
  EXPECT_EQ(some.arcs(), 67);
  EXPECT_EQ(to_host(exec(), some.bitmap()), (std::vector<std::uint32_t>{0x49249249, 0x92492492, 0x24924924, 0x9}));
  EXPECT_EQ(members(some).back(), 99);
}

TEST(Advance, RefusesALaunchPastTheLimit) {
  std::string const message = test::input_error([] { require_launch({{}, Index{1} << 40}); });
  EXPECT_NE(message.find(runs_on_host ? "2147483647" : "1024"), std::string::npos) << message;
}

/// Adds up at each vertex who points at it, and claims it every time.
struct AddSources {
  Adjacency out;
  Vector<detail::Counter> sums;

  [[nodiscard]] KOKKOS_FUNCTION static bool wants(Vertex /*target*/) { return true; }
  [[nodiscard]] KOKKOS_FUNCTION Index message(Vertex source, Index arc) const {
    return arc >= out.first_arc(source) && arc < out.first_arc(source + 1) ? 1000000 + source : 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION bool claim(Vertex target, Index message) const {
    if (out.owns(target)) device::atomic_add(&sums(target - out.first), static_cast<detail::Counter>(message));
    return true;
  }
};

TEST(Advance, VisitsEveryArcOnceAndListsEveryTargetOnce) {
  Entries entries = random_entries(9, 3000, 8000);
  for (auto const& entry : star(2500)) entries.push_back(entry);
  PlainRows const rows = plain_rows(entries, true);
  std::vector<detail::Counter> expected(rows.size());
  std::set<Vertex> targets;
  for (std::size_t source = 0; source < rows.size(); source += 3) {
    for (auto const& [target, weight] : rows[source]) {
      expected[target] += 1000000 + source;
      targets.insert(static_cast<Vertex>(target));
    }
  }
  Graph const graph = make_graph(entries, true);
  Frontier from(context(), graph), to(context(), graph);
  to.assign_all();
  filter(to, from, EveryThird{});
  for (LaunchOptions launch : launch_shapes()) {
    for (Balance const balance : balances) {
      launch.balance = balance;
      AddSources const visitor{graph.out, zeros<detail::Counter>(exec(), "quadriga::test::sums", graph.out.rows())};
      EXPECT_EQ(Advance(context(), graph, launch)(from, to, visitor).balance, balance);
      EXPECT_EQ(whole(visitor.sums), expected);
      EXPECT_TRUE(std::ranges::equal(members(to), targets));
    }
  }
}

struct BreaksItsPromise : AddSources {
  static constexpr bool claims_once = true;
};

TEST(Advance, ABrokenPromiseIsAnErrorAndNoOverflow) {
  Entries complete;
  for (Index pair = 0; pair < 400; ++pair) complete.push_back({pair / 20, pair % 20, 1});
  Graph const graph = make_graph(complete, true);
  BreaksItsPromise const visitor{{graph.out, zeros<detail::Counter>(exec(), "quadriga::test::sums", 20)}};
  Frontier from(context(), graph), to(context(), graph);
  from.assign_all();
  EXPECT_THROW(Advance(context(), graph)(from, to, visitor), std::logic_error);
}

TEST(Advance, TheManualsExampleFindsTheLayers) {
  // 5 and 6 are a cycle, and 7 is behind it.
  Graph const graph = make_graph(
      {{0, 1, 1}, {1, 2, 1}, {0, 2, 1}, {4, 2, 1}, {2, 3, 1}, {3, 5, 1}, {5, 6, 1}, {6, 5, 1}, {6, 7, 1}}, true);
  EXPECT_EQ(whole(example::dependency_layers(context(), graph)), (std::vector<int>{0, 1, 2, 3, 0, -1, -1, -1}));
}

}  // namespace
}  // namespace quadriga::graph
