#include "quadriga/core/krylov/preconditioner.hpp"

#include "quadriga/core/device/launch.hpp"
#include "quadriga/core/krylov/methods/map.hpp"
#include "quadriga/core/krylov/preconditioners/chebyshev.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/algebra.hpp"

namespace quadriga::krylov {
namespace {

/// A preconditioner with the matrix that it refers to.
template <class T>
class WithMatrix final : public detail::Preconditioner<T> {
 public:
  WithMatrix(Context const& context, sparse::Rows<Wide<T>> const& rows, PreconditionerOptions const& options)
      : detail::Preconditioner<T>(context, rows.shares),
        matrix_(context, sparse::converted<T>(context.exec(), rows)),
        inner_(make_preconditioner(context, matrix_, rows, options)) {}

  void apply(ConstVector<T> const& x, Vector<T> const& y) const override { inner_->apply(x, y); }

 private:
  SparseOperator<T> matrix_;
  std::unique_ptr<Operator<T>> inner_;
};

/// The reciprocal of each row's squared norm plus damp^2. An unknown that no equation has may take any weight.
template <class W>
Vector<W> inverse_squared_norms(Exec const& exec, sparse::Rows<W> const& rows, double damp) {
  Vector<Index> const offsets = rows.offsets;
  Vector<W> const values = rows.values;
  return device::tabulate<W>(
      exec, "quadriga::krylov::column_scales"_label, length(offsets) - 1, KOKKOS_LAMBDA(Index row) {
        double squares = damp * damp;
        for (Index k = offsets(row); k < offsets(row + 1); ++k) squares += squared_magnitude(values(k));
        return squares > 0 ? 1 / squares : 1;
      });
}

}  // namespace

template <Scalar T>
std::unique_ptr<Operator<T>> make_preconditioner(Context const& context, Operator<T> const& a,
                                                 sparse::Rows<Wide<T>> const& rows,
                                                 PreconditionerOptions const& options) {
  Region const region("quadriga::krylov::make_preconditioner"_label);
  detail::require_square(rows.shares.total(), rows.columns, "this preconditioner");
  if (options.block_size < 1 || options.block_size > options.largest_block || options.degree < 1 ||
      options.ilu_level < 0) {
    throw InputError("the block size must be from 1 to " + std::to_string(options.largest_block) +
                     ", the degree at least 1, and the level of fill at least 0");
  }
  auto const inverse_diagonal = [&](bool positive, char const* user) {
    return detail::invert_diagonal(context, rows.shares, sparse::diagonal_of(context, rows), positive, user);
  };
  // The factors are from measured peaks. ILU's fill, and the levels of AMG, are checked again as they grow.
  double const entry_bytes = (8.0 + sizeof(Wide<T>)) * double(length(rows.values)), own = double(length(rows.offsets));
  switch (options.kind) {
    case Preconditioning::block_jacobi:
      return detail::make_block_diagonal<T>(
          context, rows.shares, detail::invert_blocks(context, rows, options.block_size), options.block_size);
    case Preconditioning::chebyshev:
      return std::make_unique<detail::Chebyshev<T>>(context, a, rows, inverse_diagonal(false, "Chebyshev"),
                                                    options.degree, 1.5);
    case Preconditioning::ilu:
      require_memory(context, {entry_bytes, 2 * entry_bytes + 32 * own}, "setting ILU up");
      return detail::make_ilu<T>(context, rows, options.ilu_level);
    case Preconditioning::amg:
      require_memory(context, {.device = 2 * entry_bytes + 320 * own}, "setting AMG up");
      return detail::make_amg(context, a, rows);
    default:
      return detail::make_block_diagonal<T>(context, rows.shares, inverse_diagonal(options.positive, "Jacobi"), 1);
  }
}

template <Scalar T>
std::unique_ptr<Operator<T>> make_normal_preconditioner(Context const& context, sparse::Rows<Wide<T>> const& rows,
                                                        double damp, PreconditionerOptions const& options) {
  Partition const shares = sparse::column_shares(rows.shares, rows.columns);
  sparse::Rows<Wide<T>> const adjoint = sparse::adjoint(context, rows, shares);
  if (options.kind == Preconditioning::jacobi) {
    return detail::make_block_diagonal<T>(context, shares, inverse_squared_norms(context.exec(), adjoint, damp), 1);
  }
  auto const normal = sparse::shifted(context, sparse::spgemm(context, adjoint, rows, shares), Wide<T>(-damp * damp));
  return blaming("in A^H A, which lsqr and lsmr precondition",
                 [&] { return std::make_unique<WithMatrix<T>>(context, normal, options); });
}

#define QUADRIGA_INSTANTIATE(T)                                                                                     \
  template std::unique_ptr<Operator<T>> make_preconditioner(                                                        \
      Context const&, Operator<T> const&, sparse::Rows<Wide<T>> const&, PreconditionerOptions const&);              \
  template std::unique_ptr<Operator<T>> make_normal_preconditioner<T>(Context const&, sparse::Rows<Wide<T>> const&, \
                                                                      double, PreconditionerOptions const&);
QUADRIGA_EACH_SCALAR(QUADRIGA_INSTANTIATE)
#undef QUADRIGA_INSTANTIATE

}  // namespace quadriga::krylov
