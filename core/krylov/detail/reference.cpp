#include "quadriga/core/krylov/detail/reference.hpp"

#include <cmath>
#include <complex>

namespace quadriga::krylov::detail {
namespace {

using Long = long double;
using LongComplex = std::complex<Long>;

template <class Number>
Number number_at(std::vector<double> const& parts, Index i) {
  if constexpr (std::is_same_v<Number, Long>) {
    return parts[i];
  } else {
    return {parts[2 * i], parts[2 * i + 1]};
  }
}

template <class Number>
std::vector<Number> numbers(std::vector<double> const& parts) {
  std::vector<Number> all(parts.size() * sizeof(Long) / sizeof(Number));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = number_at<Number>(parts, Index(i));
  return all;
}

Long conjugated(Long x) { return x; }
LongComplex conjugated(LongComplex z) { return std::conj(z); }

/// Calls `use(row, column, value)` for the entries of A - shift I in the columns of `owner`, counted from its first.
template <class Number, class Use>
void for_each_entry(HostRows const& a, double shift, int rank, int owner, Use const& use) {
  Index const first = a.column_shares.first(owner), end = a.column_shares.first(owner + 1),
              width = a.column_shares.total();
  for (Index row = 0; row < a.shares.count(rank); ++row) {
    if (shift != 0 && owner == rank) use(row, row, Number(-shift));
    if (a.offsets.empty()) {
      for (Index j = first; j < end; ++j) use(row, j - first, number_at<Number>(a.values, row * width + j));
      continue;
    }
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      if (a.indices[k] >= first && a.indices[k] < end) use(row, a.indices[k] - first, number_at<Number>(a.values, k));
    }
  }
}

template <class Number>
Long norm_over(Communicator const& comm, std::vector<Number> const& share) {
  Long squares = 0, total = 0;
  for (Number const item : share) squares += std::norm(item);
  for (Long const part : comm.all_gather(squares)) total += part;
  return std::sqrt(total);
}

/// |A^H r| / `residual`. For each rank's columns in turn, the ranks' parts are added up in double precision.
template <class Number>
Long adjoint_stretch(Communicator const& comm, HostRows const& a, HostSystem const& system,
                     std::vector<Number> const& r, Long residual) {
  std::vector<Number> own;
  for (int owner = 0; owner < comm.size(); ++owner) {
    std::vector<Number> part(a.column_shares.count(owner));
    for_each_entry<Number>(a, system.shift, comm.rank(), owner,
                           [&](Index row, Index column, Number value) { part[column] += conjugated(value) * r[row]; });
    std::vector<double> sums;
    for (std::size_t i = 0; i < part.size(); ++i) {
      if (owner == comm.rank()) part[i] -= Long(system.damp) * system.damp * number_at<Number>(system.x, Index(i));
      sums.push_back(double(std::real(part[i]) / residual));
      if (a.complex) sums.push_back(double(std::imag(part[i]) / residual));
    }
    comm.all_reduce(std::span(sums), Reduce::sum);
    if (owner == comm.rank()) own = numbers<Number>(sums);
  }
  return norm_over(comm, own);
}

/// Each rank in turn shows all others its share of x.
template <class Number>
ReferenceNorms norms_of(Communicator const& comm, HostRows const& a, HostSystem const& system, bool with_stretch) {
  std::vector<Number> const x = numbers<Number>(system.x);
  std::vector<Number> r = numbers<Number>(system.b);
  std::vector<Long> terms(r.size());
  Long const b_norm = norm_over(comm, r), x_norm = norm_over(comm, x);
  for (int owner = 0; owner < comm.size(); ++owner) {
    std::vector<Number> part = owner == comm.rank() ? x : std::vector<Number>(a.column_shares.count(owner));
    comm.broadcast(std::span<Number>(part), owner);
    for_each_entry<Number>(a, system.shift, comm.rank(), owner, [&](Index row, Index column, Number value) {
      r[row] -= value * part[column];
      terms[row] += std::abs(value * part[column]);
    });
  }
  Long const residual = std::hypot(norm_over(comm, r), system.damp * x_norm);
  return {double(b_norm), double(x_norm), double(residual), double(norm_over(comm, terms)),
          with_stretch ? double(adjoint_stretch(comm, a, system, r, residual)) : 0};
}

}  // namespace

ReferenceNorms reference_norms(Communicator const& comm, HostRows const& a, HostSystem const& system,
                               bool with_stretch) {
  return a.complex ? norms_of<LongComplex>(comm, a, system, with_stretch)
                   : norms_of<Long>(comm, a, system, with_stretch);
}

}  // namespace quadriga::krylov::detail
