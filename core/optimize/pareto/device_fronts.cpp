// Non-dominated sorting without a matrix of who dominates whom. A row's front is one more than the last front of those
// that dominate it, and in lexicographic order these all come before it. So the rows are settled a tile at a time: one
// team finishes the tile, and then every later row is compared with it.
//
// Several ranks all settle the tiles of one stage. Each then compares only its own later tiles with that stage.
#include "quadriga/core/optimize/pareto/device_fronts.hpp"

#include "quadriga/core/optimize/methods/team.hpp"

namespace quadriga::optimize::detail {
namespace {

constexpr int rows_in_tile = 256, rows_in_stage = 4 * rows_in_tile;

/// The rows that one thread compares its own with at once, in registers or vector lanes.
constexpr int rivals_at_once = runs_on_host ? 32 : 8;

/// Fronts are kept as doubles, so that a CPU compares and selects in the same vectors.
struct FrontColumns {
  double const* values;
  double* fronts;
  Index stride;
  int objectives;

  /// Raises `front` past those of the rivals from `first` on that dominate row `own`. The order settles objective 0.
  KOKKOS_FORCEINLINE_FUNCTION void compare(Index own, Index first, double (&front)[rivals_at_once]) const {
    double beyond[rivals_at_once];
    for (int j = 0; j < rivals_at_once; ++j) beyond[j] = fronts[first + j] + 1;
    for (int k = 1; k < objectives; ++k) {
      double const value = values[k * stride + own], *const rivals = values + k * stride + first;
      QUADRIGA_INDEPENDENT
      for (int j = 0; j < rivals_at_once; ++j) beyond[j] = rivals[j] <= value ? beyond[j] : 0;
    }
    QUADRIGA_INDEPENDENT
    for (int j = 0; j < rivals_at_once; ++j) front[j] = beyond[j] > front[j] ? beyond[j] : front[j];
  }

  /// With the rows from `first` to `end`, which are settled, and whose number is a multiple of rivals_at_once.
  KOKKOS_FORCEINLINE_FUNCTION void compare_with_all(Index own, Index first, Index end) const {
    double front[rivals_at_once] = {}, last = fronts[own];
    for (; first < end; first += rivals_at_once) compare(own, first, front);
    for (double const one : front) last = one > last ? one : last;
    fronts[own] = last;
  }

  KOKKOS_FORCEINLINE_FUNCTION void compare_with_one(Index own, Index rival) const {
    bool dominated = fronts[rival] >= fronts[own];
    for (int k = 1; k < objectives && dominated; ++k)
      dominated = values[k * stride + rival] <= values[k * stride + own];
    if (dominated) fronts[own] = fronts[rival] + 1;
  }
};

void settle_tile(Exec const& exec, FrontColumns const& columns, Index first, int count) {
  Kokkos::parallel_for(
      "quadriga::optimize::settle_tile"_label, teams(exec, 1, rows_in_tile), QUADRIGA_LAMBDA(Team const& team) {
        for (int group = 0; group < count; group += rivals_at_once) {
          int const end = lesser(group + rivals_at_once, count);
          for (int own = group + 1; own < end && team.team_rank() == 0; ++own) {
            for (int rival = group; rival < own; ++rival) columns.compare_with_one(first + own, first + rival);
          }
          team.team_barrier();
          share_out(team, count - end,
                    [&](int i) { columns.compare_with_all(first + end + i, first + group, first + end); });
          team.team_barrier();
        }
      });
}

/// Compares the rows from `end` to `rows` with the settled ones from `first` to `end`. Of their tiles it takes those
/// whose number leaves the remainder `part` by `parts`.
void pass_rows_on(Exec const& exec, FrontColumns const& columns, Index first, Index end, Index rows, int part = 0,
                  int parts = 1) {
  Index const own = end + (part + parts - end / rows_in_tile % parts) % parts * rows_in_tile;
  if (own >= rows) return;
  Index const tiles = ceil_div(rows - own, Index{parts} * rows_in_tile);
  Kokkos::parallel_for(
      "quadriga::optimize::pass_rows_on"_label, range(exec, tiles * rows_in_tile), QUADRIGA_LAMBDA(Index i) {
        Index const row = own + i / rows_in_tile * parts * rows_in_tile + i % rows_in_tile;
        if (row < rows) columns.compare_with_all(row, first, end);
      });
}

void find_directions(Exec const& exec, FrontColumns const& columns, Index first, Index rows, double const* directions,
                     int count, int* nearest) {
  Kokkos::parallel_for(
      "quadriga::optimize::find_directions"_label, range(exec, rows), QUADRIGA_LAMBDA(Index own) {
        Index const i = first + own;
        double longest = -1;
        for (int h = 0; h < count; ++h) {
          double along = 0;
          for (int k = 0; k < columns.objectives; ++k)
            along += columns.values[k * columns.stride + i] * directions[Index{h} * columns.objectives + k];
          if (along > longest || h == 0) nearest[i] = h;
          if (along > longest) longest = along;
        }
      });
}

}  // namespace

DeviceFronts::DeviceFronts(Context const& context, Index objectives, Index rows)
    : context_(context),
      exec_(context.exec()),
      exchange_(context),
      objectives_(int(objectives)),
      columns_(allocate<double>("quadriga::optimize::objective_values"_label, objectives * rows)),
      directions_(allocate<double>("quadriga::optimize::directions"_label, objectives * (rows + objectives))),
      fronts_(allocate<double>("quadriga::optimize::fronts"_label, rows)),
      nearest_(allocate<int>("quadriga::optimize::nearest_directions"_label, rows)) {}

Index DeviceFronts::upload(std::span<double const> rows) {
  Index const count = std::ssize(rows) / objectives_;
  staged_.resize(rows.size());
  for (Index i = 0; i < count; ++i) {
    for (int k = 0; k < objectives_; ++k) staged_[k * count + i] = rows[i * objectives_ + k];
  }
  copy(exec_, columns_, staged_);
  return count;
}

std::vector<int> DeviceFronts::sort(std::span<double const> rows) {
  if (rows.empty()) return {};
  Index const count = upload(rows);
  FrontColumns const columns{columns_.data(), fronts_.data(), count, objectives_};
  zero(exec_, fronts_);
  Index const stage = context_.ranks() == 1 ? count : rows_in_stage;
  for (Index first = 0; first < count; first += stage) {
    Index const end = std::min(first + stage, count);
    if (first > 0) exchange_.all_reduce(slice(fronts_, first, end - first), Reduce::max);
    for (Index tile = first; tile < end; tile += rows_in_tile) {
      settle_tile(exec_, columns, tile, int(std::min<Index>(rows_in_tile, end - tile)));
      pass_rows_on(exec_, columns, tile, tile + rows_in_tile, end);
    }
    pass_rows_on(exec_, columns, first, end, count, context_.rank(), context_.ranks());
  }
  std::vector<double> const fronts = to_host(exec_, slice(fronts_, 0, count));
  return {fronts.begin(), fronts.end()};
}

std::vector<int> DeviceFronts::associate(std::span<double const> rows, std::span<double const> directions) {
  Index const count = upload(rows);
  copy(exec_, directions_, directions);
  int const rank = context_.rank();
  Partition const parts = Partition::even(count, context_.ranks());
  find_directions(exec_, {columns_.data(), nullptr, count, objectives_}, parts.first(rank), parts.count(rank),
                  directions_.data(), int(directions.size() / objectives_), nearest_.data());
  exchange_.all_gather(slice(nearest_, 0, count), parts);
  return to_host(exec_, slice(nearest_, 0, count));
}

}  // namespace quadriga::optimize::detail
