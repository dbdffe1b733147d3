#include "quadriga/core/runtime/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

#include "quadriga/core/runtime/context.hpp"

namespace quadriga {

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
  std::sort(seconds.begin(), seconds.end());
  return (seconds[(runs - 1) / 2] + seconds[runs / 2]) / 2;
}

}  // namespace quadriga
