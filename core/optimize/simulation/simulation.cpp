#include "quadriga/core/optimize/simulation.hpp"

#include <algorithm>
#include <exception>
#include <set>

#include "quadriga/core/optimize/driver/check_options.hpp"
#include "quadriga/core/optimize/driver/clock.hpp"
#include "quadriga/core/optimize/driver/plan.hpp"
#include "quadriga/core/optimize/simulation/dispatcher.hpp"
#include "quadriga/core/optimize/simulation/on_device.hpp"
#include "quadriga/core/optimize/simulation/proposer.hpp"

namespace quadriga::optimize {
namespace {

/// Ends a method in the middle of a batch.
struct SearchEnds {};

template <class T>
void broadcast_all(Communicator const& comm, std::vector<T>& values) {
  values.resize(comm.all_reduce(comm.rank() == 0 ? std::ssize(values) : 0, Reduce::max));
  comm.broadcast(std::span(values), 0);
}

/// A run that stopped because all failed says nothing of its points: the user has since mended the objective. The run
/// after it numbers its evaluations from 1 again.
std::span<Evaluation const> without_false_starts(std::span<Evaluation const> evaluations) {
  std::set<Index> numbers;
  for (Evaluation const& one : evaluations) {
    if (numbers.contains(one.number)) break;
    if (one.response.status == Response::Status::ok) return evaluations;
    numbers.insert(one.number);
  }
  if (std::ssize(numbers) < most_first_failures) return evaluations;
  return without_false_starts(evaluations.subspan(numbers.size()));
}

}  // namespace

Index simulation_budget(Simulation const& simulation) {
  return std::min<Index>(100 * (detail::count_free_variables(simulation.bounds) + 1) * simulation.outputs.objectives,
                         10'000);
}

class SimulationSolver::Implementation {
 public:
  Implementation(Context const& context, Simulation const& simulation, Workers& workers, OptimizeOptions options)
      : context_(context),
        comm_(comm_of(context)),
        simulation_(simulation),
        options_(std::move(options)),
        budget_(options_.evaluations.value_or(options_.iterations ? detail::unlimited : simulation_budget(simulation))),
        record_(simulation, options_.maximize),
        dispatcher_(comm_, workers, simulation.bounds.dimension(), simulation.outputs.total()) {}

  void run(RunControl const& control) {
    control_ = &control;
    std::vector<Evaluation> saved;
    control.restore([&](CheckpointReader& reader) { saved = record_.read(reader); });
    comm_.agree([&] { recall(saved); });
    double const begun = detail::steady_seconds();
    std::optional<Failure> failure;
    try {
      if (comm_.rank() == 0) is_asynchronous() ? search_point_by_point() : search_by_batches();
      while (comm_.rank() != 0 && round()) {
      }
    } catch (std::exception const& error) {
      failure = Failure::from(error);
    }
    if (!is_over_) static_cast<void>(dispatcher_.round(true));  // After an error of all ranks, all come here.
    seconds_ = detail::steady_seconds() - begun;
    share_results();
    if (auto const first = comm_.first_failure(failure)) first->raise();
    if (!totals.finished && control.checkpoints != nullptr) save_to(*control.checkpoints);
  }

  void save(CheckpointWriter& writer) {
    share_results();
    record_.save(writer);
    if (simulation_.outputs.objectives == 1) return write_best(writer, result());
    write_front(writer, front, simulation_.bounds.dimension());
  }

  [[nodiscard]] OptimizeResult result() const {
    return {.best_value = totals.best_value,
            .best_point = best_point_,
            .history = history_,
            .population = totals.search.population,
            .iterations = totals.search.iterations,
            .evaluations = totals.evaluations,
            .invalid_evaluations = totals.invalid,
            .reached_target = totals.reached_target,
            .feasible = totals.feasible,
            .violation = totals.violation,
            .restarts = totals.restarts,
            .found_by = totals.search.method,
            .finished = totals.finished};
  }

  bool verify() {
    bool const is_front = simulation_.outputs.objectives > 1;
    Evaluation const* best = nullptr;
    if (comm_.rank() == 0 && (!is_front || front.size() > 0)) {
      auto const first = front.points.begin();
      best = record_.find(is_front ? std::vector(first, first + simulation_.bounds.dimension()) : best_point_);
    }
    if (!comm_.any(best != nullptr)) return false;
    if (best != nullptr) dispatcher_.submit(best->number, best->point);
    std::vector<Evaluation> again;
    while (auto const ended = dispatcher_.round(!again.empty())) again = *ended;
    return comm_.all(best == nullptr || again[0].response.outputs == best->response.outputs);
  }

  /// Rank 0's, once they are shared.
  struct Totals {
    double best_value = 0, violation = 0, utilisation = 0;
    Index evaluations = 0, invalid = 0, restarts = 0;
    detail::BatchSearch search;
    bool reached_target = false, feasible = false, finished = true;
  };

  Totals totals;
  ParetoFront front;
  std::string last_failure;

 private:
  [[nodiscard]] bool is_asynchronous() const {
    return simulation_.outputs.objectives == 1 && detail::suits_portfolio(simulation_.bounds, options_);
  }

  /// The earlier evaluations and a checkpoint's mostly overlap. The log gets those that it lacks.
  void recall(std::vector<Evaluation> const& saved) {
    for (Evaluation const& one : without_false_starts(simulation_.earlier)) {
      if (std::ssize(one.point) != simulation_.bounds.dimension() ||
          std::ssize(one.response.outputs) != simulation_.outputs.total()) {
        throw InputError("an earlier evaluation has another number of variables or outputs");
      }
      record_.add(one);
    }
    for (Evaluation const& one : without_false_starts(saved)) {
      if (record_.add(one) && simulation_.log) simulation_.log(one);
    }
  }

  void save_to(CheckpointStore& store) {
    store.save([&](CheckpointWriter& writer) { save(writer); });
  }

  /// Returns false once rank 0 has ended the rounds. Collective.
  bool round() {
    std::optional<std::vector<Evaluation>> ended = dispatcher_.round(false);
    if (!ended) return is_over_ = true, false;
    try {
      take(std::move(*ended));
    } catch (std::exception const& error) {
      own_failure_ = Failure::from(error);  // The other ranks are to hear of it once the round is over.
    }
    if (!is_paused_) is_paused_ = control_->pause && control_->pause();
    if (is_paused_) {
      is_urgent_ = comm_.any(simulation_.is_urgent && simulation_.is_urgent());
    } else if (control_->checkpoints != nullptr && control_->checkpoints->save_is_due()) {
      save_to(*control_->checkpoints);
    }
    if (own_failure_) own_failure_->raise();
    return true;
  }

  void take(std::vector<Evaluation> ended) {
    for (Evaluation& one : ended) {
      bool const succeeded = one.response.status == Response::Status::ok;
      failures_ += succeeded ? 0 : 1;
      if (!succeeded) last_failure = one.response.message;
      held_.emplace(one.number, std::move(one));
    }
    // To be repeatable, each response is followed by what the search makes of it, before the next is looked at.
    while (!held_.empty() && (!keeps_order() || held_.begin()->first == *open_.begin())) {
      enter(std::move(held_.extract(held_.begin()).mapped()));
      if (keeps_order()) fill_slots();
    }
    Progress const& progress = control_->progress ? control_->progress : options_.progress;
    if (progress && comm_.rank() == 0 && budget_ != detail::unlimited) progress(record_.size(), budget_);
  }

  [[nodiscard]] bool keeps_order() const { return simulation_.repeatable && proposer_; }

  void enter(Evaluation evaluation) {
    open_.erase(evaluation.number);
    evaluation.started = proposer_ ? proposer_->last_number() : last_number_;
    record_.add(evaluation);
    if (simulation_.log) simulation_.log(evaluation);
    if (proposer_) proposer_->finish(evaluation);
  }

  [[nodiscard]] bool reached_target() const {
    return options_.target &&
           record_.best_fitness() <= detail::fitness_of(options_.maximize ? -*options_.target : *options_.target);
  }

  [[nodiscard]] bool only_fails() const {
    return failures_ >= most_first_failures && record_.invalid() == record_.size();
  }

  [[nodiscard]] bool has_work_left() const {
    return record_.size() + std::ssize(open_) < budget_ && !reached_target() && !only_fails();
  }

  [[nodiscard]] bool may_start() const {
    return has_work_left() && !is_paused_ && std::ssize(open_) < dispatcher_.slots();
  }

  [[nodiscard]] bool waits() const { return !open_.empty() && !is_urgent_ && !reached_target(); }

  void submit(Index number, std::vector<double> const& point) {
    dispatcher_.submit(number, point);
    open_.insert(number);
  }

  void fill_slots() {
    while (may_start()) {
      std::optional<Evaluation> const next = proposer_->next();
      if (!next) return;
      submit(next->number, next->point);
    }
  }

  void search_point_by_point() {
    proposer_.emplace(simulation_, options_, record_, budget_);
    totals.search = {dispatcher_.slots(), 0, proposer_->is_exhaustive() ? Method::exhaustive : Method::portfolio};
    for (fill_slots(); waits(); fill_slots()) round();
  }

  /// The method starts from its beginning, and the record answers for the points of earlier runs. Its own budget has
  /// no end, so that it makes the same points whatever ours is.
  void search_by_batches() {
    OptimizeOptions options = options_;
    options.evaluations = options.polish && budget_ != detail::unlimited ? budget_ : detail::unlimited;
    options.progress = {};
    if (simulation_.violation && simulation_.violation->has_equalities())
      space_.emplace(simulation_.bounds, simulation_.violation->inequalities());
    for (Evaluation const& one : record_.all()) last_number_ = std::max(last_number_, one.number);
    try {
      detail::search_by_batches(
          context_, simulation_, options, [&](std::span<double const> points) { return score(points); }, totals.search);
    } catch (SearchEnds const&) {
      return;
    }
  }

  /// No random point meets an equality, so each stands for the nearest that does.
  std::vector<double> score(std::span<double const> coordinates) {
    Index const dimension = simulation_.bounds.dimension();
    std::vector<std::vector<double>> points;
    std::set<std::vector<double>> wanted;
    for (auto first = coordinates.begin(); first != coordinates.end(); first += dimension) {
      std::vector<double>& point = points.emplace_back(first, first + dimension);
      if (space_) space_->repair(point);
      bool const is_new = record_.find(point) == nullptr && record_.known_violation(point) <= 0;
      futile_ = is_new ? 0 : futile_ + 1;
      if (!is_new || !wanted.insert(point).second) continue;
      while (!may_start() && waits()) round();
      if (!may_start()) throw SearchEnds();
      submit(++last_number_, point);
    }
    while (waits()) round();
    if (!open_.empty() || reached_target() || futile_ > 5 * detail::most_futile_proposals + 10 * record_.size())
      throw SearchEnds();
    ++totals.search.iterations;
    std::vector<double> rows;
    for (std::vector<double> const& point : points) append_score(point, rows);
    return rows;
  }

  /// An excluded point ranks by its violation alone.
  void append_score(std::vector<double> const& point, std::vector<double>& rows) {
    Evaluation const* const known = record_.find(point);
    for (Index k = 0; k < simulation_.outputs.objectives; ++k) {
      rows.push_back(
          known == nullptr ? 0 : (known->response.status == Response::Status::ok ? known->response.outputs[k] : NAN));
    }
    rows.push_back(known == nullptr ? record_.known_violation(point) : record_.violation(*known));
    if (known == nullptr) record_.exclude(point, rows.back());
  }

  void share_results() {
    totals.best_value = record_.best_value();
    totals.violation = record_.best_violation();
    totals.utilisation = seconds_ > 0 ? dispatcher_.busy_seconds() / (seconds_ * double(dispatcher_.slots())) : 0;
    totals.evaluations = record_.size();
    totals.invalid = record_.invalid();
    totals.reached_target = reached_target();
    totals.feasible = record_.best_fitness() < detail::first_infeasible;
    totals.finished = !is_paused_ || reached_target() || (!has_work_left() && open_.empty());
    if (proposer_) totals.restarts = proposer_->restarts();
    if (proposer_) totals.search.iterations = record_.size();
    if (record_.invalid() < record_.size()) last_failure.clear();
    best_point_ = record_.best_point();
    history_ = record_.history();
    if (simulation_.outputs.objectives > 1) front = record_.front();
    comm_.broadcast(std::span(&totals, 1), 0);
    comm_.broadcast(last_failure, 0);
    for (auto* const values : {&best_point_, &history_, &front.points, &front.values}) broadcast_all(comm_, *values);
    front.feasible = totals.feasible;
    front.violation = totals.violation;
    front.method = totals.search.method;
    front.population = totals.search.population;
    front.iterations = totals.search.iterations;
    front.evaluations = totals.evaluations;
    front.invalid_evaluations = totals.invalid;
    front.finished = totals.finished;
  }

  Context const& context_;
  Communicator const& comm_;
  Simulation const& simulation_;
  OptimizeOptions options_;
  Index budget_;
  detail::Record record_;
  detail::Dispatcher dispatcher_;
  RunControl const* control_ = nullptr;
  bool is_paused_ = false, is_urgent_ = false, is_over_ = false;
  std::set<Index> open_;              ///< The numbers of the evaluations that have started, and are not in the record.
  std::map<Index, Evaluation> held_;  ///< Those of them that have ended.
  Index failures_ = 0;                ///< In this run.
  std::optional<Failure> own_failure_;
  double seconds_ = 0;
  std::vector<double> best_point_, history_;

  std::optional<detail::Proposer> proposer_;

  std::optional<detail::Space> space_;
  Index last_number_ = 0, futile_ = 0;
};

SimulationSolver::SimulationSolver(Context const& context, Simulation const& simulation, Workers& workers,
                                   OptimizeOptions options) {
  detail::check_options(simulation.bounds, options);
  detail::check_bounds(simulation.bounds);
  detail::check_outputs(simulation.outputs, options);
  implementation_ = std::make_unique<Implementation>(context, simulation, workers, std::move(options));
}

SimulationSolver::SimulationSolver(SimulationSolver&&) noexcept = default;
SimulationSolver::~SimulationSolver() = default;

void SimulationSolver::run(RunControl const& control) { implementation_->run(control); }
void SimulationSolver::save(CheckpointWriter& writer) { implementation_->save(writer); }
OptimizeResult SimulationSolver::result() const { return implementation_->result(); }
ParetoFront const& SimulationSolver::front() const { return implementation_->front; }
std::string const& SimulationSolver::failure() const { return implementation_->last_failure; }
double SimulationSolver::utilisation() const { return implementation_->totals.utilisation; }
bool SimulationSolver::verify() { return implementation_->verify(); }

}  // namespace quadriga::optimize
