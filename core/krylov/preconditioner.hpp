// Preconditioners from a stored matrix. Each is an Operator that applies the inverse of M on the device, in the
// precision of T; it is built in double precision. Making one is collective, and throws InputError on every rank if
// the matrix does not allow it, naming the row at fault, counted from 1.
#pragma once

#include "quadriga/core/krylov/method.hpp"
#include "quadriga/core/krylov/operator.hpp"

namespace quadriga::krylov {

/// M near the square matrix that `rows` and `a` both are. It refers to `a`.
template <Scalar T>
[[nodiscard]] std::unique_ptr<Operator<T>> make_preconditioner(Context const& context, Operator<T> const& a,
                                                               sparse::Rows<Wide<T>> const& rows,
                                                               PreconditionerOptions const& options = {});

/// M near A^H A + damp^2 I, for LSQR and LSMR. Jacobi scales the columns of A; the others form that matrix.
template <Scalar T>
[[nodiscard]] std::unique_ptr<Operator<T>> make_normal_preconditioner(Context const& context,
                                                                      sparse::Rows<Wide<T>> const& rows, double damp,
                                                                      PreconditionerOptions const& options = {});

}  // namespace quadriga::krylov
