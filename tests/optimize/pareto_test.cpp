// The parts of a search for several objectives, against their definitions.
#include <numeric>
#include <random>

#include "quadriga/core/optimize/pareto/device_fronts.hpp"
#include "quadriga/core/optimize/pareto/selection.hpp"
#include "tests/optimize/support.hpp"

namespace quadriga::optimize {
namespace {

/// Removes what nothing dominates, again and again.
std::vector<int> peeled_fronts(std::vector<Point> const& rows) {
  std::vector<int> fronts(rows.size(), -1);
  for (int front = 0; std::ranges::count(fronts, -1) > 0; ++front) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      bool is_free = fronts[i] < 0;
      for (std::size_t j = 0; j < rows.size() && is_free; ++j) {
        bool const remains = (fronts[j] < 0 || fronts[j] == front) && (j < i || rows[j] != rows[i]);
        is_free = !(remains && std::ranges::equal(rows[j], rows[i], std::less_equal()));
      }
      if (is_free) fronts[i] = front;
    }
  }
  return fronts;
}

TEST(Pareto, SortingGivesTheFrontsOfPeelingWithTiesAndAcrossTiles) {
  std::mt19937 random(5);
  for (auto const& [objectives, count] : {std::pair{2, 1}, {2, 700}, {3, 256}, {4, 545}, {10, 300}, {6, 2400}}) {
    std::vector<Point> rows(count, Point(objectives));
    for (Point& row : rows) std::ranges::generate(row, [&] { return double(random() % 30) - 9; });
    std::ranges::sort(rows);
    Point flat;
    for (Point const& row : rows) flat.insert(flat.end(), row.begin(), row.end());
    EXPECT_EQ(detail::DeviceFronts(context(), objectives, count).sort(flat), peeled_fronts(rows)) << objectives;
  }
}

TEST(Pareto, ReferenceDirectionsAreDebAndJainsAndEachIsNearestToItself) {
  for (auto const& [objectives, most, count] : {std::array{3, 92, 91}, {5, 212, 210}, {8, 156, 156}, {10, 276, 275}}) {
    Point const directions = detail::reference_directions(objectives, most);
    std::vector<int> own(count);
    std::iota(own.begin(), own.end(), 0);
    EXPECT_EQ(detail::DeviceFronts(context(), objectives, most).associate(directions, directions), own);
  }
}

TEST(Pareto, SelectionPrefersFeasibleThenLonelyThenLeastViolating) {
  detail::DeviceFronts kernels(context(), 2, 7);
  Point const scores{NAN, 0, 0, /**/ -9, -9, 2, /**/ 0, 10, 0, /**/ 1, 9, 0, /**/ 5, 5, 0, /**/ 10, 0, 0, /**/ 0, 0, 1};
  auto const chosen = [&](Index population) {
    std::vector<int> members;
    for (auto const& one : detail::Selection(kernels, 2, population, false).choose(scores, 0, 0))
      members.push_back(one.member);
    return members;
  };
  EXPECT_THAT(chosen(3), testing::UnorderedElementsAre(2, 4, 5));
  EXPECT_THAT(chosen(7), testing::ElementsAre(5, 2, 4, 3, 6, 1, 0));
}

}  // namespace
}  // namespace quadriga::optimize
