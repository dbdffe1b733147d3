// Bluestein's method turns an FFT of any length into a convolution of a padded length, so that rings of many lengths
// share one batch. With w_j = exp(i pi j^2 / n) and v_k = exp(i pi k (k + 1) / n), a shifted ring of n pixels is
//   z_j = sum_k G_k exp(i pi k (2j + 1) / n) = w_j sum_k (G_k v_k) conj(w_{j-k}).
// A ring that is not shifted has w in the place of v.
// The northern ring of a pair is the real part of z, and the southern one its imaginary part.
#include "quadriga/core/sphere/fft/caps.hpp"

#include <algorithm>

#include "quadriga/core/device/launch.hpp"

namespace quadriga::sphere::detail {
namespace {

/// The least 2^a or 3 * 2^a that holds the convolution. Short rings share a length, to save launches.
Index padded_length(Index size) {
  Index length = runs_on_host ? 16 : 256;
  while (length < 2 * size) length *= 2;
  return length >= 1024 && length / 4 * 3 >= 2 * size ? length / 4 * 3 : length;
}

/// A pair's table holds w_0 to w_{n/2}, and then v_0 to v_{n/2-1}. Symmetry gives the rest.
struct Chirps {
  KOKKOS_INLINE_FUNCTION Chirps(Complex const* tables, CapPair const& pair)
      : table(tables + pair.chirps), n(pair.north.size), shifted(pair.north.shifted) {}

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex w(int j) const {
    return (2 * j > n && n % 2 == 1 ? -1.0 : 1.0) * table[2 * j <= n ? j : n - j];
  }
  [[nodiscard]] KOKKOS_INLINE_FUNCTION Complex v(int k) const {
    if (!shifted) return w(k);
    return 2 * k < n ? table[n / 2 + 1 + k] : -table[n / 2 + n - k];
  }

  Complex const* table;
  int n;
  bool shifted;
};

/// Fills a batch's chirps, and the spectra of conj(w) with the normalisation of the two FFTs. Those are symmetric.
void fill_tables(Exec const& exec, Caps::Batch const& batch, CapPair const* all_pairs, Complex* chirps,
                 Complex* responses, Complex* sequences, Complex* spectra) {
  CapPair const* const pairs = all_pairs + batch.first;
  int const padded = static_cast<int>(batch.padded);
  device::for_each_cell(
      exec, "quadriga::sphere::fill_chirps"_label, batch.count, batch.longest + 1, QUADRIGA_LAMBDA(Index i, Index j) {
        Index const n = pairs[i].north.size, k = j - n / 2 - 1;
        if (j <= n) chirps[pairs[i].chirps + j] = half_turns(k < 0 ? j * j : k * (k + 1), n);
      });
  device::for_each_cell(
      exec, "quadriga::sphere::wrap_chirps"_label, batch.count, padded, QUADRIGA_LAMBDA(Index i, int j) {
        Chirps const chirp(chirps, pairs[i]);
        int const distance = 2 * j <= padded ? j : padded - j;
        sequences[i * padded + j] = distance < chirp.n ? conj(chirp.w(distance)) * (1.0 / padded) : Complex(0);
      });
  batch.fft->forward(sequences, spectra);
  device::for_each_cell(
      exec, "quadriga::sphere::keep_responses"_label, batch.count, padded / 2 + 1,
      QUADRIGA_LAMBDA(Index i, int q) { responses[pairs[i].response + q] = spectra[i * padded + q]; });
}

void apply_responses(Exec const& exec, Caps::Batch const& batch, CapPair const* all_pairs, Complex const* responses,
                     bool conjugate, Complex* spectra) {
  CapPair const* const pairs = all_pairs + batch.first;
  int const padded = static_cast<int>(batch.padded);
  device::for_each_cell(
      exec, "quadriga::sphere::apply_responses"_label, batch.count, padded / 2 + 1, QUADRIGA_LAMBDA(Index i, int q) {
        Complex const stored = responses[pairs[i].response + q], response = conjugate ? conj(stored) : stored;
        spectra[i * padded + q] *= response;
        if (q > 0 && 2 * q < padded) spectra[i * padded + padded - q] *= response;
      });
}

}  // namespace

Caps::Caps(Exec const& exec, FftLibrary const& library, std::span<Row const> rows, Index cap_rows)
    : exec_(exec), quartered_(exec, rows, cap_rows) {
  Index const quartered = quartered_.count();
  std::vector<CapPair> pairs(quartered);
  Index chirps = 0, responses = 0, workspace = 0;
  for (Index i = quartered; i < cap_rows; ++i) {
    Row const& north = rows[i];
    Index const padded = padded_length(north.size);
    pairs.push_back({north, rows[rows.size() - 1 - i].first, chirps, responses});
    chirps += north.size + 1;
    responses += padded / 2 + 1;
    if (batches_.empty() || batches_.back().padded != padded ||
        batches_.back().count == fft_batch_count(exec, padded)) {
      batches_.push_back({i, 0, padded, 0, 0, nullptr});
    }
    Batch& batch = batches_.back();
    batch = {batch.first, batch.count + 1, padded, north.size, north.reach, nullptr};
    workspace = std::max(workspace, batch.count * padded);
  }
  pairs_ = to_device(exec, "quadriga::sphere::cap_pairs", pairs);
  chirps_ = allocate<Complex>("quadriga::sphere::cap_chirps", chirps);
  responses_ = allocate<Complex>("quadriga::sphere::cap_responses", responses);
  sequences_ = allocate<Complex>("quadriga::sphere::cap_sequences", workspace);
  spectra_ = allocate<Complex>("quadriga::sphere::cap_spectra", workspace);
  for (Batch& batch : batches_) {
    batch.fft = plans_.get(library.complex, exec, {batch.padded, batch.count});
    fill_tables(exec, batch, pairs_.data(), chirps_.data(), responses_.data(), sequences_.data(), spectra_.data());
  }
}

void Caps::convolve(Batch const& batch, bool conjugate) const {
  batch.fft->forward(sequences_.data(), spectra_.data());
  apply_responses(exec_, batch, pairs_.data(), responses_.data(), conjugate, spectra_.data());
  batch.fft->backward(spectra_.data(), sequences_.data());
}

void Caps::to_maps(RingPhases const& phases, FieldMaps<double> const& maps) const {
  quartered_.to_maps(phases, maps);
  for (int field = 0; field < maps.fields; ++field) to_map(phases.of_field(field), maps.of_field(field));
}

void Caps::from_maps(FieldMaps<double const> const& maps, RingPhases const& phases) const {
  quartered_.from_maps(maps, phases);
  for (int field = 0; field < maps.fields; ++field) from_map(maps.of_field(field), phases.of_field(field));
}

void Caps::to_map(RingPhases const& phases, double* map) const {
  CapPair const* const pairs = pairs_.data();
  Complex const* const chirps = chirps_.data();
  Complex* const sequences = sequences_.data();
  for (Batch const& batch : batches_) {
    Index const first = batch.first, padded = batch.padded;
    device::for_each_cell(
        exec_, "quadriga::sphere::fold_caps"_label, batch.count, padded, QUADRIGA_LAMBDA(Index i, int k) {
          Index const row = first + i;
          Row const& ring = pairs[row].north;
          sequences[i * padded + k] =
              k < ring.size ? phases.aliased_pair(row, ring, k) * Chirps(chirps, pairs[row]).v(k) : Complex(0);
        });
    convolve(batch, false);
    device::for_each_cell(
        exec_, "quadriga::sphere::split_caps"_label, batch.count, batch.longest, QUADRIGA_LAMBDA(Index i, int j) {
          CapPair const& pair = pairs[first + i];
          if (j >= pair.north.size) return;
          Complex const z = sequences[i * padded + j] * Chirps(chirps, pair).w(j);
          map[pair.north.first + j] = z.real();
          map[pair.south_first + j] = z.imag();
        });
  }
}

void Caps::from_map(double const* map, RingPhases const& phases) const {
  CapPair const* const pairs = pairs_.data();
  Complex const* const chirps = chirps_.data();
  Complex* const sequences = sequences_.data();
  for (Batch const& batch : batches_) {
    Index const first = batch.first, padded = batch.padded;
    device::for_each_cell(
        exec_, "quadriga::sphere::join_caps"_label, batch.count, padded, QUADRIGA_LAMBDA(Index i, int j) {
          CapPair const& pair = pairs[first + i];
          Complex value = 0;
          if (j < pair.north.size) {
            value = Complex(map[pair.north.first + j], map[pair.south_first + j]) * conj(Chirps(chirps, pair).w(j));
          }
          sequences[i * padded + j] = value;
        });
    convolve(batch, true);
    device::for_each_cell(
        exec_, "quadriga::sphere::unfold_caps"_label, batch.count, batch.reach + 1, QUADRIGA_LAMBDA(Index i, int m) {
          Index const row = first + i;
          if (m > pairs[row].north.reach) return;
          Chirps const chirp(chirps, pairs[row]);
          phases.part_pair(row, pairs[row].north, m,
                           [&](int k) { return sequences[i * padded + k] * conj(chirp.v(k)); });
        });
  }
}

}  // namespace quadriga::sphere::detail
