// With n = 4 i pixels, a shift s of 0 or 1, and w_k = exp(i pi k^2 / i), every fourth pixel of a ring pair is
//   z_{4j+r} = w_j sum_k x_k conj(w_{j-k})
//   x_k = w_k exp(i pi k (2r + s) / n) sum_q G_{k+qi} exp(i pi q (2r + s) / 4),
// which is Bluestein's convolution for the length i. A thread has the same k, and then j, of all four sequences.
#include "quadriga/core/sphere/fft/quartered_caps.hpp"

#include <vector>

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/sphere/fft/block_convolution.hpp"

namespace quadriga::sphere::detail {
namespace quartered {
namespace {

using Chirp = QuarteredCaps::Chirp;
using Tables = QuarteredCaps::Tables;
using Shared = BlockConvolution::Shared;

struct alignas(16) TwoPixels {
  double first, second;
};

std::vector<Complex> roots_of_all_lengths() {
  std::vector<Complex> all;
  for (Index parts = 1; parts <= most_parts; ++parts) {
    for (Index u = 0; u < segment; ++u) all.push_back(conj(half_turns(u, segment * parts)));
  }
  return all;
}

/// The chirps of a pair, and the spectrum of conj(w) with the normalisation of the two FFTs.
struct FillTables {
  Tables tables;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    QuarteredPair const pair = tables.pairs[block.index];
    Index const size = pair.quarter, half = Index{segment} * pair.parts;
    for (Index k = block.thread; k < size; k += segment) {
      tables.chirps[pair.chirps + k] = {half_turns(k * k, size), half_turns(k, 4 * size)};
    }
    block.sync();
    auto const at = [&](Index distance) {
      return distance < size ? conj(tables.chirps[pair.chirps + distance].square) / (2.0 * half) : Complex(0);
    };
    UnsetSequences room;
    Sequences& x = room.sequences;
    for (int parity = 0; parity < 2; ++parity) {
      for (int m = 0; m < pair.parts; ++m) {
        Index const j = block.thread + m * segment;
        x[0][m] = parity == 0 ? at(j) + at(half - j) : at(j) - at(half - j);
      }
      BlockConvolution(block, shared, tables.roots, pair.parts)
          .store_spectrum(x, parity, tables.responses + pair.response);
    }
  }
};

/// Multiplies `values[r]` by w_k exp(i pi k (2r + s) / n).
KOKKOS_FORCEINLINE_FUNCTION void apply_chirp(Chirp const& chirp, bool shifted, Complex (&values)[4]) {
  Complex const step = chirp.turn * chirp.turn;
  Complex factor = shifted ? chirp.square * chirp.turn : chirp.square;
  QUADRIGA_UNROLL
  for (int r = 0; r < 4; ++r, factor *= step) values[r] *= factor;
}

/// One block's pair and field. The long pairs come first, and a pair's fields are neighbours, which share its tables.
template <class Pixel>
struct Job {
  KOKKOS_FORCEINLINE_FUNCTION Job(device::Block const& block, Tables const& tables, RingPhases const& all,
                                  FieldMaps<Pixel> const& maps)
      : field(static_cast<int>(block.index) % maps.fields),
        north(static_cast<int>(block.count - 1 - block.index) / maps.fields),
        south(static_cast<int>(all.rows) - 1 - north),
        pair(tables.pairs[north]),
        phases(all.of_field(field)),
        map(maps.of_field(field)) {}

  int field, north, south;
  QuarteredPair pair;
  RingPhases phases;
  Pixel* map;
};

struct ToMaps {
  Tables tables;
  RingPhases phases;
  FieldMaps<double> maps;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    Job<double> const job(block, tables, phases, maps);
    QuarteredPair const& pair = job.pair;
    UnsetSequences room;
    Sequences& x = room.sequences;
    for (int m = 0; m < pair.parts; ++m) {
      int const k = block.thread + m * segment;
      Complex values[4]{};
      if (k < pair.quarter) phases.ranks == 1 ? fold<true>(job, k, values) : fold<false>(job, k, values);
      QUADRIGA_UNROLL
      for (int r = 0; r < 4; ++r) x[r][m] = values[r];
    }
    BlockConvolution(block, shared, tables.roots, pair.parts).convolve(x, tables.responses + pair.response);
    for (int m = 0, j = block.thread; j < pair.quarter; ++m, j += segment) {
      Complex const w = tables.chirps[pair.chirps + j].square;
      auto* const north = reinterpret_cast<TwoPixels*>(job.map + pair.north.first) + 2 * j;
      auto* const south = reinterpret_cast<TwoPixels*>(job.map + pair.south_first) + 2 * j;
      Complex const z[4]{x[0][m] * w, x[1][m] * w, x[2][m] * w, x[3][m] * w};
      north[0] = {z[0].real(), z[1].real()};
      north[1] = {z[2].real(), z[3].real()};
      south[0] = {z[0].imag(), z[1].imag()};
      south[1] = {z[2].imag(), z[3].imag()};
    }
  }

  /// Sums as RingPhases::aliased_pair() does. No load takes a branch, so that all of a turn are in flight at once.
  template <bool OneRank>
  KOKKOS_FORCEINLINE_FUNCTION void fold(Job<double> const& job, int k, Complex (&values)[4]) const {
    Row const& ring = job.pair.north;
    Chirp const chirp = tables.chirps[job.pair.chirps + k];
    double const turn = ring.shifted ? -1 : 1;
    Complex sums[4]{};
    double sign = 1;
    for (int start = 0; start <= ring.reach; start += ring.size, sign *= turn) {
      QUADRIGA_UNROLL
      for (int i = 0; i < 8; ++i) {
        bool const is_negative = i % 2 == 1;
        int const frequency = k + i / 2 * job.pair.quarter;
        int const m = start + (is_negative ? ring.size - frequency : frequency), loaded = lesser(m, ring.reach);
        Complex const north = job.phases.at<OneRank>(job.north, loaded),
                      south = job.phases.at<OneRank>(job.south, loaded);
        double const factor = m > ring.reach ? 0 : is_negative ? sign * turn : sign;
        sums[i / 2] +=
            factor * (is_negative ? conj(north) + by_quarters(conj(south), 1, 1) : north + by_quarters(south, 1, 1));
      }
    }
    QUADRIGA_UNROLL
    for (int q = 1; q < 4; ++q) {
      if (ring.shifted) sums[q] = by_root<8>(sums[q], q, 1);
    }
    butterfly<4, 1>(sums, values, 1);
    apply_chirp(chirp, ring.shifted, values);
  }
};

/// The adjoint is the conjugate of the transpose, and the convolution is its own transpose.
struct FromMaps {
  Tables tables;
  RingPhases phases;
  FieldMaps<double const> maps;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(device::Block const& block, Shared& shared) const {
    Job<double const> const job(block, tables, phases, maps);
    QuarteredPair const& pair = job.pair;
    UnsetSequences room;
    Sequences& x = room.sequences;
    for (int m = 0; m < pair.parts; ++m) {
      int const own = block.thread + m * segment, j = lesser(own, pair.quarter - 1);
      Complex const w = tables.chirps[pair.chirps + j].square;
      QUADRIGA_UNROLL
      for (int half = 0; half < 2; ++half) {
        TwoPixels const north = reinterpret_cast<TwoPixels const*>(job.map + pair.north.first)[2 * j + half];
        TwoPixels const south = reinterpret_cast<TwoPixels const*>(job.map + pair.south_first)[2 * j + half];
        x[2 * half][m] = own == j ? Complex(north.first, -south.first) * w : Complex(0);
        x[2 * half + 1][m] = own == j ? Complex(north.second, -south.second) * w : Complex(0);
      }
    }
    BlockConvolution(block, shared, tables.roots, pair.parts).convolve(x, tables.responses + pair.response);
    for (int m = 0, k = block.thread; k < pair.quarter; ++m, k += segment) {
      Complex values[4]{x[0][m], x[1][m], x[2][m], x[3][m]};
      unfold(job, k, values);
    }
    block.sync();
    for (int m = block.thread; m <= pair.north.reach; m += segment) {
      Complex const up = job.phases(job.north, m), down = job.phases(job.south, m);
      job.phases(job.north, m) = up + down;
      job.phases(job.south, m) = by_quarters(up - down, 1, -1);
    }
  }

  /// Leaves half of the transform at order m on the northern row, and the conjugate of that at -m on the southern one.
  /// Their sum and difference part the two rings.
  KOKKOS_FORCEINLINE_FUNCTION void unfold(Job<double const> const& job, int k, Complex (&values)[4]) const {
    Row const& ring = job.pair.north;
    double const turn = ring.shifted ? -1 : 1;
    Complex sums[4];
    apply_chirp(tables.chirps[job.pair.chirps + k], ring.shifted, values);
    butterfly<4, 1>(values, sums, 1);
    QUADRIGA_UNROLL
    for (int q = 0; q < 4; ++q) {
      int const frequency = k + q * job.pair.quarter;
      Complex half = 0.5 * (ring.shifted ? by_root<8>(sums[q], q, 1) : sums[q]);
      for (int start = 0; start - frequency <= ring.reach; start += ring.size, half *= turn) {
        if (start + frequency <= ring.reach) job.phases(job.north, start + frequency) = conj(half);
        if (start >= frequency) job.phases(job.south, start - frequency) = half;
      }
    }
  }
};

template <class Kernel>
void launch(Exec const& exec, std::string const& label, Index blocks, Kernel const& kernel) {
  if constexpr (!device::serial_blocks) {
    device::launch_blocks<Shared, segment, 2>(exec, label, {blocks, segment}, kernel);
  }
}

}  // namespace
}  // namespace quartered

QuarteredCaps::QuarteredCaps(Exec const& exec, std::span<Row const> rows, Index cap_rows) : exec_(exec) {
  constexpr int longest = device::serial_blocks ? 0 : 4 * quartered::most_parts * quartered::segment;
  Index count = 0;
  while (count < cap_rows && rows[count].size % 4 == 0 && rows[count].size <= longest) ++count;
  if (count == 0) return;
  std::vector<QuarteredPair> pairs;
  Index chirps = 0, responses = 0;
  for (int i = 0; i < count; ++i) {
    int const quarter = rows[i].size / 4, parts = static_cast<int>(ceil_div(quarter, quartered::segment));
    pairs.push_back({rows[i], rows[rows.size() - 1 - i].first, chirps, responses, quarter, parts});
    chirps += quarter;
    responses += Index{2} * quartered::segment * parts;
  }
  pairs_ = to_device(exec, "quadriga::sphere::cap_pairs", pairs);
  roots_ = to_device(exec, "quadriga::sphere::fft_twiddles", quartered::roots_of_all_lengths());
  chirps_ = allocate<Chirp>("quadriga::sphere::cap_chirps", chirps);
  responses_ = allocate<Complex>("quadriga::sphere::cap_responses", responses);
  tables_ = {pairs_.data(), chirps_.data(), roots_.data(), responses_.data()};
  quartered::launch(exec, "quadriga::sphere::fill_quarters"_label, count, quartered::FillTables{tables_});
}

void QuarteredCaps::to_maps(RingPhases const& phases, FieldMaps<double> const& maps) const {
  quartered::launch(exec_, "quadriga::sphere::quarters_to_maps"_label, length(pairs_) * maps.fields,
                    quartered::ToMaps{tables_, phases, maps});
}

void QuarteredCaps::from_maps(FieldMaps<double const> const& maps, RingPhases const& phases) const {
  quartered::launch(exec_, "quadriga::sphere::quarters_from_maps"_label, length(pairs_) * maps.fields,
                    quartered::FromMaps{tables_, phases, maps});
}

}  // namespace quadriga::sphere::detail
