#pragma once

#include <string>
#include <vector>

namespace quadriga::io::detail {

struct Tick {
  double place;  ///< From 0 to 1.
  std::string text;
};

/// The least and the greatest of some values.
struct Extent {
  double low, high;
};

/// An axis that covers an extent, and ends on round numbers.
class Scale {
 public:
  /// With `whole`, a linear scale has no ticks between whole numbers. It goes on for `room` past either end.
  Scale(Extent extent, bool logarithmic, bool whole, double room = 0);

  /// From 0 to 1 along the axis. It is not finite for a value that the scale cannot show.
  [[nodiscard]] double place(double value) const;
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  bool logarithmic_;
  double step_, first_, last_, room_;  ///< All but the step are in steps. On a logarithmic scale, a step is in decades.
};

}  // namespace quadriga::io::detail
