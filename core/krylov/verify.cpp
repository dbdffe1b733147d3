#include "quadriga/core/krylov/verify.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quadriga::krylov {
namespace {

using Wide = long double;

/// One rank's rows. A dense matrix has no offsets or indices.
struct HostRows {
  Partition shares;
  std::vector<Index> offsets, indices;
  std::vector<double> values;

  /// Calls `use(column, value)` for a row's entries in columns [first, end).
  template <class Use>
  void for_each(Index row, Index first, Index end, Use const& use) const {
    if (offsets.empty()) {
      for (Index column = first; column < end; ++column) use(column, values[row * shares.total() + column]);
      return;
    }
    for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
      if (indices[k] >= first && indices[k] < end) use(indices[k], values[k]);
    }
  }
};

struct Product {
  std::vector<Wide> value;
  std::vector<Wide> magnitude;  ///< The sum of the terms' sizes, which the rounding error is proportional to.
};

/// (A - shift I) x, for which each rank in turn shows all others its share of x.
Product multiply(Communicator const& comm, HostRows const& a, double shift, std::vector<Wide> const& x) {
  Product product;
  for (Wide const item : x) {
    product.value.push_back(-shift * item);
    product.magnitude.push_back(std::abs(shift * item));
  }
  for (int owner = 0; owner < comm.size(); ++owner) {
    std::vector<Wide> part = owner == comm.rank() ? x : std::vector<Wide>(a.shares.count(owner));
    comm.broadcast(std::span<Wide>(part), owner);
    Index const first = a.shares.first(owner);
    for (std::size_t row = 0; row < x.size(); ++row) {
      a.for_each(Index(row), first, first + std::ssize(part), [&](Index column, double value) {
        product.value[row] += value * part[column - first];
        product.magnitude[row] += std::abs(value * part[column - first]);
      });
    }
  }
  return product;
}

Wide norm(Communicator const& comm, std::vector<Wide> const& share) {
  Wide squares = 0, total = 0;
  for (Wide const item : share) squares += item * item;
  for (Wide const part : comm.all_gather(squares)) total += part;
  return std::sqrt(total);
}

bool holds(Context const& context, HostRows const& a, Claim const& claim) {
  Communicator const& comm = context.comm();
  auto const widen = [&](ConstVector<double> const& vector) {
    std::vector<double> const host = to_host(context.exec(), vector);
    return std::vector<Wide>(host.begin(), host.end());
  };
  std::vector<Wide> const b = widen(claim.b);
  Product const fitted = multiply(comm, a, claim.shift, widen(claim.x));
  std::vector<Wide> r(b.size());
  std::transform(b.begin(), b.end(), fitted.value.begin(), r.begin(), std::minus<>());
  Wide const residual = norm(comm, r), b_norm = norm(comm, b), epsilon = std::numeric_limits<double>::epsilon();

  // The solver saw b - Ax only as well as double precision forms it.
  if (claim.result.stop == Stop::converged) {
    return residual <= claim.options.atol + claim.options.rtol * b_norm + epsilon * norm(comm, fitted.magnitude);
  }
  if (claim.result.stop != Stop::least_squares) return false;
  Wide const a_norm = claim.result.matrix_norm, noise = 16 * epsilon * (a_norm * claim.result.solution_norm + b_norm);
  return norm(comm, multiply(comm, a, claim.shift, r).value) <=
         a_norm * (2 * (claim.options.ls_tol + least_squares_floor) * residual + noise);
}

}  // namespace

bool verify(Context const& context, sparse::Rows<double> const& a, Claim const& claim) {
  Exec const& exec = context.exec();
  return holds(context, {a.shares, to_host(exec, a.offsets), to_host(exec, a.indices), to_host(exec, a.values)}, claim);
}

bool verify(Context const& context, DenseRows<double> const& a, Claim const& claim) {
  return holds(context, {a.shares, {}, {}, to_host(context.exec(), a.values)}, claim);
}

}  // namespace quadriga::krylov
