// The covariance matrix adaptation evolution strategy, with the active update and the constants of Hansen's tutorial
// (arXiv:1604.00772). A Cholesky factor stands in for the eigenvectors (Krause, Arbones and Igel, NIPS 2016), and past
// 256 variables only the diagonal is learnt (Ros and Hansen, PPSN 2008). Restarts are the driver's business.
//
// Each island has one distribution, over the variables that are not fixed, each scaled to [-1, 1]. A sample outside is
// scored at the nearest point inside, and ranked with a penalty that follows the spread of the values (Hansen,
// Niederberger, Guzzella and Koumoutsakos, 2009). Reflecting it would merge a minimum near a bound with its own image.
//
// Ranks that share an island each draw all of its samples, score their own part, and exchange only fitnesses.
#include "quadriga/core/optimize/methods/cmaes_strategy.hpp"
#include "quadriga/core/optimize/methods/search.hpp"
#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {
namespace cmaes {
namespace {

constexpr int least_chunked_population = 8192;
constexpr double first_sigma = 0.4;

template <class T>
void begin_distributions(Exec const& exec, Strategy<T> const& strategy) {
  Kokkos::parallel_for(
      "quadriga::optimize::begin_distributions"_label,
      range(exec, Index{strategy.step.islands.count} * strategy.shape.n), QUADRIGA_LAMBDA(Index element) {
        Step<T> const& step = strategy.step;
        Shape const& shape = strategy.shape;
        int const island = int(element / shape.n), i = int(element % shape.n);
        double* const mean = strategy.mean(island);
        T const* const given = strategy.migrant(island);
        mean[i] = given != nullptr ? strategy.scaled(given, i)
                                   : 1.6 * step.draw(step.islands.first(island), i).uniform() - 0.8;
        mean[shape.rows + i] = mean[2 * shape.rows + i] = 0;
        for (int j = 0; j < (shape.full ? shape.n : 1); ++j) {
          double const entry = !shape.full || j == i ? 1 : 0;
          strategy.covariance(island)[j * shape.rows + i] = strategy.factor(island)[j * shape.rows + i] = entry;
        }
        if (i == 0) strategy.spreads[island] = {first_sigma, 0, invalid_fitness, 0, 0, 0};
      });
}

template <class T>
void review_spreads(Exec const& exec, Step<T> const& step, Spread const* spreads) {
  Kokkos::parallel_for(
      "quadriga::optimize::review_spreads"_label, range(exec, step.islands.count), QUADRIGA_LAMBDA(Index island) {
        if (spreads[island].converged != 0) step.report_convergence();
      });
}

template <class T>
void hold_fixed(Exec const& exec, Side<T> const* box, Points<T> const& points) {
  Kokkos::parallel_for(
      "quadriga::optimize::hold_fixed"_label, range(exec, points.count * points.dimension),
      QUADRIGA_LAMBDA(Index i) { points(i % points.count, i / points.count) = box[i / points.count].lower; });
}

template <class T>
class Cmaes final : public Search<T> {
 public:
  Cmaes(Setting<T> const& setting, Islands const& islands, Shape const& shape, std::vector<int> const& variables)
      : Search<T>(setting),
        shape_(shape),
        variables_(to_device(this->exec, "quadriga::optimize::free_variables"_label, variables)),
        points_(islands.own, setting.problem->dimension()),
        fitnesses_(allocate<Fitness>("quadriga::optimize::fitnesses"_label, islands.members())),
        penalised_(allocate<Fitness>("quadriga::optimize::penalised_fitnesses"_label, islands.members())),
        spreads_(allocate<Spread>("quadriga::optimize::spreads"_label, islands.count)),
        states_(zeros<double>(this->exec, "quadriga::optimize::distributions"_label, islands.count * shape.state())),
        sums_(allocate<double>("quadriga::optimize::sample_sums"_label, islands.count * shape.sums())),
        parts_(allocate<double>("quadriga::optimize::chunk_sums"_label, length(sums_) * shape.chunks)),
        draws_(allocate<double>("quadriga::optimize::samples"_label, islands.count * shape.draws())),
        normals_(allocate<float>("quadriga::optimize::normals"_label, islands.count * shape.normals())),
        ranking_(islands) {
    std::vector<double> weights;
    constants_ = make_cmaes_constants(shape.n, islands.smallest, shape.full, weights);
    weights_ = to_device(this->exec, "quadriga::optimize::sample_weights"_label, weights);
    hold_fixed(this->exec, setting.problem->box.data(), points_.points());
  }

  void begin(Step<T> const& first) const override { begin_distributions(this->exec, strategy_at(first)); }

  void iterate(Step<T> const& step) override {
    Strategy<T> const strategy = strategy_at(step);
    draw_samples(this->exec, strategy);
    this->evaluator.score(step, step.islands, strategy.points, strategy.fitnesses + step.islands.first_own);
    this->layout.gather(fitnesses_);
    rank_samples(this->exec, strategy, ranking_);
    sum_samples(this->exec, strategy, parts_.data());
    adapt_distributions(this->exec, strategy);
  }

  void review(Step<T> const& last) const override { review_spreads(this->exec, last, spreads_.data()); }

  void transfer(Transfer const& transfer) const override {
    this->layout.keep_of_islands(transfer, "spreads", spreads_);
    this->layout.keep_of_islands(transfer, "distributions", states_);
  }

 private:
  [[nodiscard]] Strategy<T> strategy_at(Step<T> const& step) const {
    return {step,
            shape_,
            constants_,
            variables_.data(),
            weights_.data(),
            points_.points(),
            fitnesses_.data(),
            penalised_.data(),
            ranking_.order(),
            spreads_.data(),
            states_.data(),
            sums_.data(),
            draws_.data(),
            normals_.data()};
  }

  Shape shape_;
  CmaesConstants constants_{};
  Vector<int> variables_;
  Batch<T> points_;
  Vector<Fitness> fitnesses_, penalised_;
  Vector<Spread> spreads_;
  Vector<double> weights_, states_, sums_, parts_, draws_;
  Vector<float> normals_;
  Ranking ranking_;
};

}  // namespace
}  // namespace cmaes

template <class T>
std::unique_ptr<Search<T>> make_cmaes(Setting<T> const& setting) {
  using namespace cmaes;
  Islands const& islands = setting.layout.islands();
  if (islands.smallest < 4) {
    throw InputError("cmaes needs a population of at least 4 on each island, not " + std::to_string(islands.smallest));
  }
  std::vector<Side<T>> const box = to_host(setting.problem->context->exec(), setting.problem->box);
  std::vector<int> variables;
  for (int d = 0; d < std::ssize(box); ++d) {
    if (box[d].lower < box[d].upper) variables.push_back(d);
  }
  if (variables.empty()) variables.push_back(0);
  auto const n = static_cast<int>(variables.size());
  Index const samples = round_up(Index{islands.smallest} + 1, 2 * abreast);
  bool const is_chunked = n <= largest_full_covariance && islands.smallest >= least_chunked_population;
  Shape const shape{n, int(round_up(n, abreast)), n <= largest_full_covariance,
                    int(std::min<Index>(samples, 0x7ffffff8)),
                    is_chunked ? int(ceil_div(Index{islands.smallest} + 1, samples_in_chunk)) : 0};
  setting.require(8.0 * islands.count * double(shape.state() + shape.sums() * (1 + shape.chunks) + shape.draws()) +
                  4.0 * islands.count * double(shape.normals()) + double(sizeof(T)) * islands.own * double(box.size()) +
                  (24 + Ranking::bytes_per_member) * islands.members());
  return std::make_unique<Cmaes<T>>(setting, islands, shape, variables);
}

template std::unique_ptr<Search<float>> make_cmaes(Setting<float> const&);
template std::unique_ptr<Search<double>> make_cmaes(Setting<double> const&);

}  // namespace quadriga::optimize::detail
