#include "quadriga/core/krylov/detail/reference.hpp"

#include <cmath>

namespace quadriga::krylov::detail {
namespace {

using Wide = long double;

/// Calls `use(column, value)` for a row's entries in columns [first, end).
template <class Use>
void for_each_entry(HostRows const& a, Index row, Index first, Index end, Use const& use) {
  if (a.offsets.empty()) {
    for (Index column = first; column < end; ++column) use(column, a.values[row * a.shares.total() + column]);
    return;
  }
  for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
    if (a.indices[k] >= first && a.indices[k] < end) use(a.indices[k], a.values[k]);
  }
}

struct Product {
  std::vector<Wide> value;
  std::vector<Wide> magnitude;  ///< The sum of the terms' sizes.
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
      for_each_entry(a, Index(row), first, first + std::ssize(part), [&](Index column, double value) {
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

}  // namespace

ReferenceNorms reference_norms(Communicator const& comm, HostRows const& a, double shift, std::vector<double> const& b,
                               std::vector<double> const& x) {
  std::vector<Wide> const wide_x(x.begin(), x.end());
  Product const fitted = multiply(comm, a, shift, wide_x);
  std::vector<Wide> r(b.begin(), b.end());
  Wide const b_norm = norm(comm, r);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] -= fitted.value[i];
  Wide const residual = norm(comm, r);
  return {double(b_norm), double(norm(comm, wide_x)), double(residual), double(norm(comm, fitted.magnitude)),
          double(norm(comm, multiply(comm, a, shift, r).value) / residual)};
}

}  // namespace quadriga::krylov::detail
