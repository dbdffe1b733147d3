// Scores each point of a small grid of integers once. The plan makes the population a divisor of their number.
#include "quadriga/core/optimize/methods/search.hpp"

namespace quadriga::optimize::detail {
namespace {

/// A point's coordinates are the digits of its number.
template <class T>
void count_out_points(Exec const& exec, Step<T> const& step, Points<T> const& points) {
  Kokkos::parallel_for(
      "quadriga::optimize::count_out_points"_label, range(exec, points.count), QUADRIGA_LAMBDA(Index own) {
        Index number = step.iteration() * step.islands.members() + step.islands.first_own + own;
        for (int d = 0; d < step.dimension; ++d) {
          Index const values = Index(step.box[d].upper - step.box[d].lower) + 1;
          points(own, d) = step.box[d].lower + T(number % values);
          number /= values;
        }
      });
}

template <class T>
class Exhaustive final : public Search<T> {
 public:
  Exhaustive(Setting<T> const& setting, Index own)
      : Search<T>(setting),
        points_(own, setting.problem->dimension()),
        fitnesses_(allocate<Fitness>("quadriga::optimize::fitnesses"_label, own)) {}

  void iterate(Step<T> const& step) override {
    count_out_points(this->exec, step, points_.points());
    this->evaluator.score(step, step.islands, points_.points(), fitnesses_.data());
  }

  void transfer(Transfer const& /*transfer*/) const override {}

 private:
  Batch<T> points_;
  Vector<Fitness> fitnesses_;
};

}  // namespace

template <class T>
std::unique_ptr<Search<T>> make_exhaustive(Setting<T> const& setting) {
  Index const own = setting.layout.islands().own;
  setting.require((double(sizeof(T)) * setting.problem->dimension() + 8) * double(own));
  return std::make_unique<Exhaustive<T>>(setting, own);
}

template std::unique_ptr<Search<float>> make_exhaustive(Setting<float> const&);
template std::unique_ptr<Search<double>> make_exhaustive(Setting<double> const&);

}  // namespace quadriga::optimize::detail
