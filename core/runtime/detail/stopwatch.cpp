#include "quadriga/core/runtime/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "quadriga/core/runtime/context.hpp"

namespace quadriga {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double wall_seconds(Context const& context, std::function<void()> const& work) {
  context.exec().fence();
  context.comm().barrier();
  auto const start = std::chrono::steady_clock::now();
  work();
  context.exec().fence();
  std::chrono::duration<double> const elapsed = std::chrono::steady_clock::now() - start;
  return context.comm().all_reduce(elapsed.count(), Reduce::max);
}

double median_seconds(Context const& context, Index runs, std::function<void()> const& work) {
  work();
  std::vector<double> seconds(runs);
  for (double& run : seconds) run = wall_seconds(context, work);
  return median(std::move(seconds));
}

}  // namespace quadriga
