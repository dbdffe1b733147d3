#pragma once

#include "quadriga/core/comm/exchange.hpp"
#include "quadriga/core/optimize/pareto/fronts.hpp"

namespace quadriga::optimize::detail {

/// Every rank gives the same rows and gets the whole result, and the ranks divide the work. Both wait for the device.
class DeviceFronts final : public FrontKernels {
 public:
  /// For at most `rows` rows, and as many directions. Refers to `context`.
  DeviceFronts(Context const& context, Index objectives, Index rows);

  [[nodiscard]] std::vector<int> sort(std::span<double const> rows) override;
  [[nodiscard]] std::vector<int> associate(std::span<double const> rows, std::span<double const> directions) override;

 private:
  /// Puts the rows on the device by columns, and returns their number.
  Index upload(std::span<double const> rows);

  Context const& context_;
  Exec const& exec_;
  Exchange exchange_;
  int objectives_;
  Vector<double> columns_, directions_, fronts_;
  Vector<int> nearest_;
  std::vector<double> staged_;
};

}  // namespace quadriga::optimize::detail
