#include "quadriga/core/krylov/methods/basis.hpp"

#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::krylov::detail {
namespace {

/// A team takes this many elements, which stay in its cache, of this many vectors at a time.
constexpr int basis_run = runs_on_host ? 2048 : 4096, basis_group = 4, basis_threads = team_size(256);

/// Teams with the same run are neighbours, so that the two vectors which they all read come from the cache.
template <class T>
struct ProjectKernel {
  using W = Wide<T>;
  static constexpr int count = 2 * basis_group * parts<T>;

  T const* values;
  Index elements, stride, runs, last;
  double scale;
  W* partial;

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    Index const groups = last / basis_group + 1, run = team.league_rank() / groups;
    Index const first_vector = team.league_rank() % groups * basis_group;
    T const *const newest = values + last * stride, *const next = newest + stride;
    T const* v[basis_group];
    for (int j = 0; j < basis_group; ++j) v[j] = values + lesser(first_vector + j, last) * stride;
    dense::Sums<count> sums = dense::sum_run<count, basis_threads>(run * basis_run + team.team_rank(),
                                                                   lesser((run + 1) * basis_run, elements),
                                                                   [&](Index i, dense::Sums<count>& own) {
                                                                     W const a = newest[i], b = scale * W(next[i]);
                                                                     for (int j = 0; j < basis_group; ++j) {
                                                                       W const element = conjugate(W(v[j][i]));
                                                                       own.add(2 * j * parts<T>, element * a);
                                                                       own.add((2 * j + 1) * parts<T>, element * b);
                                                                     }
                                                                   });
    sums.add_over(team);
    if (team.team_rank() != 0) return;
    for (int k = 0; k < 2 * basis_group; ++k)
      partial[(2 * first_vector + k) * runs + run] = sums.template get<W>(k * parts<T>);
  }
};

template <class T>
struct CombineKernel {
  using W = Wide<T>;
  /// How many elements a thread has in hand.
  static constexpr int held = runs_on_host ? basis_run : 4;

  T const* values;
  Index elements, stride, vectors;
  W const* weights;
  double keep;
  T* y;
  W* partial;

  /// Takes `count` elements from `first` on, one for each turn of the team's threads. Returns the sum of their squares.
  KOKKOS_FORCEINLINE_FUNCTION double combine(Index first, int count) const {
    W sums[held];
    for (int k = 0; k < held && k < count; ++k) sums[k] = keep == 0 ? W(0) : keep * W(y[first + k * basis_threads]);
    for (Index group = 0; group < vectors; group += basis_group) {
      T const* v[basis_group];
      W weight[basis_group];
      for (int j = 0; j < basis_group; ++j) {
        v[j] = values + lesser(group + j, vectors - 1) * stride + first;
        weight[j] = group + j < vectors ? weights[group + j] : W(0);
      }
      for (int k = 0; k < held && k < count; ++k) {
        for (int j = 0; j < basis_group; ++j) sums[k] += weight[j] * W(v[j][k * basis_threads]);
      }
    }
    for (int k = 0; k < held && k < count; ++k) y[first + k * basis_threads] = T(sums[k]);
    if constexpr (runs_on_host) {
      return dense::sum_run<1, 1>(0, count,
                                  [&](Index k, dense::Sums<1>& own) { own[0] += squared_magnitude(sums[k]); })[0];
    }
    double squares = 0;
    for (int k = 0; k < held && k < count; ++k) squares += squared_magnitude(sums[k]);
    return squares;
  }

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    Index const start = Index{team.league_rank()} * basis_run, end = lesser(start + basis_run, elements);
    dense::Sums<1> squares{};
    for (Index first = start + team.team_rank(); first < end; first += held * basis_threads) {
      Index const left = ceil_div(end - first, basis_threads);
      squares[0] += left >= held ? combine(first, held) : combine(first, int(left));
    }
    squares.add_over(team);
    if (team.team_rank() == 0) partial[team.league_rank()] = squares[0];
  }
};

template <class W>
struct AddRowsKernel {
  W const* partial;
  Index runs;
  W* totals;

  KOKKOS_INLINE_FUNCTION void operator()(Team const& team) const {
    W sum = 0;
    for (Index run = team.team_rank(); run < runs; run += basis_threads)
      sum += partial[team.league_rank() * runs + run];
    team.team_reduce(Kokkos::Sum<W>(sum));
    if (team.team_rank() == 0) totals[team.league_rank()] = sum;
  }
};

}  // namespace

template <Scalar T>
Basis<T>::Basis(Context const& context, Index elements, Index vectors)
    : context_(&context),
      elements_(elements),
      stride_(round_up(elements, 512) + 32),  // Keeps the vectors' elements from falling into one set of a CPU's cache.
      runs_(std::max<Index>(ceil_div(elements, basis_run), 1)) {
  require_memory(context,
                 {.device = double(sizeof(T)) * double(stride_) * double(vectors),
                  .host = 16.0 * double(vectors) * double(vectors)},
                 "a basis of " + std::to_string(vectors) + " vectors");
  values_ = allocate<T>("quadriga::krylov::basis"_label, stride_ * vectors);
  partial_ = allocate<W>("quadriga::krylov::partial_sums"_label, 2 * round_up(vectors, basis_group) * runs_);
  weights_ = allocate<W>("quadriga::krylov::weights"_label, vectors);
  seen_ = allocate<W, PinnedMemory>("quadriga::krylov::sums_seen"_label, 2 * vectors);
  weights_sent_ = allocate<W, PinnedMemory>("quadriga::krylov::weights"_label, vectors);
}

template <Scalar T>
void Basis<T>::add_partial_sums(Index count) {
  Kokkos::parallel_for("quadriga::krylov::add_partial_sums"_label, teams(context_->exec(), count, basis_threads),
                       AddRowsKernel<W>{partial_.data(), runs_, seen_.data()});
  context_->exec().fence();
}

template <Scalar T>
std::span<Wide<T> const> Basis<T>::project(Index last, double scale) {
  Kokkos::parallel_for(
      "quadriga::krylov::project_on_basis"_label,
      teams<Kokkos::LaunchBounds<256>>(context_->exec(), runs_ * (last / basis_group + 1), basis_threads),
      ProjectKernel<T>{values_.data(), elements_, stride_, runs_, last, scale, partial_.data()});
  std::size_t const count = 2 * (last + 1);
  add_partial_sums(count);
  context_->comm().all_reduce(std::span(reinterpret_cast<double*>(seen_.data()), count * parts<T>), Reduce::sum);
  return {seen_.data(), count};
}

template <Scalar T>
double Basis<T>::combine(std::span<W const> weights, double keep, Vector<T> const& y) {
  std::ranges::copy(weights, weights_sent_.data());
  copy(context_->exec(), weights_, slice(weights_sent_, 0, std::ssize(weights)));
  Kokkos::parallel_for("quadriga::krylov::combine_basis"_label,
                       teams<Kokkos::LaunchBounds<256>>(context_->exec(), runs_, basis_threads),
                       CombineKernel<T>{values_.data(), elements_, stride_, std::ssize(weights), weights_.data(), keep,
                                        y.data(), partial_.data()});
  add_partial_sums(1);
  return magnitude(seen_(0));
}

template class Basis<float>;
template class Basis<double>;
template class Basis<ComplexSingle>;
template class Basis<ComplexDouble>;

}  // namespace quadriga::krylov::detail
