// A merge sort in which every element finds its own place. Short runs are ordered by counting. Then each pass merges
// four runs, with a binary search of the three others, so that there are few passes and all threads are busy in each.
#include "quadriga/core/optimize/methods/ranking.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr int merged_runs = 4;

/// On a GPU, counting through a small island takes less time than another launch.
int first_run_of(Islands const& islands) { return !runs_on_host && islands.size(0) <= 1024 ? 256 : 64; }

struct Sorted {
  Fitness* fitnesses;
  int* order;
};

void order_runs(Exec const& exec, Islands const& islands, Fitness const* fitnesses, Sorted const& to) {
  int const first_run = first_run_of(islands);
  Kokkos::parallel_for(
      "quadriga::optimize::order_runs"_label, range(exec, islands.members()), QUADRIGA_LAMBDA(Index member) {
        int const island = islands.of(int(member)), first = islands.first(island), own = int(member) - first;
        int const run = own & -first_run, count = lesser(first_run, islands.size(island) - run);
        int const place = first + run + place_among(fitnesses + first + run, count, own - run);
        to.fitnesses[place] = fitnesses[member];
        to.order[place] = own;
      });
}

/// `run` is a power of two. The searches wait on memory, so a GPU is asked to fit all the threads that it can.
void merge_runs(Exec const& exec, Islands const& islands, unsigned run, Sorted const& from, Sorted const& to) {
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>, AsArguments, Kokkos::LaunchBounds<256, 8>>;
  Kokkos::parallel_for(
      "quadriga::optimize::merge_runs"_label, Policy(exec, 0, islands.members()), QUADRIGA_LAMBDA(int member) {
        int const island = islands.of(member);
        unsigned const first = islands.first(island), size = islands.size(island), own = member - first;
        unsigned const own_run = own & ~(run - 1), group = own & ~(merged_runs * run - 1);
        Fitness const fitness = from.fitnesses[member];
        // For each other run: where it ends, and how far its fitnesses are known to come before this one.
        unsigned ends[merged_runs - 1], reached[merged_runs - 1], place = first + group + own - own_run;
        Fitness bounds[merged_runs - 1];
        for (unsigned k = 0; k < merged_runs - 1; ++k) {
          bool const earlier = k * run < own_run - group;
          unsigned const start = group + lesser((earlier ? k : k + 1) * run, size - group);
          reached[k] = first + start;
          ends[k] = reached[k] + lesser(run, size - start);
          bounds[k] = fitness + (earlier ? 1 : 0);
          place -= reached[k];
        }
        for (unsigned step = run; step > 0; step /= 2) {
          for (int k = 0; k < merged_runs - 1; ++k) {
            unsigned const probe = lesser(reached[k] + step, ends[k]);
            reached[k] = from.fitnesses[probe - 1] < bounds[k] ? probe : reached[k];
          }
        }
        for (unsigned const end : reached) place += end;
        to.fitnesses[place] = fitness;
        to.order[place] = from.order[member];
      });
}

}  // namespace

Ranking::Ranking(Islands const& islands)
    : islands_(islands),
      fitnesses_(allocate<Fitness>("quadriga::optimize::sorted_fitnesses"_label, Index{2} * islands.members())),
      orders_(allocate<int>("quadriga::optimize::order"_label, Index{2} * islands.members())) {}

void Ranking::sort(Exec const& exec, Fitness const* fitnesses) const {
  Sorted current{fitnesses_.data(), orders_.data()};
  Sorted next{current.fitnesses + islands_.members(), current.order + islands_.members()};
  for (Index run = first_run_of(islands_); run < islands_.size(0); run *= merged_runs) std::swap(current, next);
  order_runs(exec, islands_, fitnesses, current);
  for (Index run = first_run_of(islands_); run < islands_.size(0); run *= merged_runs) {
    merge_runs(exec, islands_, static_cast<unsigned>(run), current, next);
    std::swap(current, next);
  }
}

}  // namespace quadriga::optimize::detail
