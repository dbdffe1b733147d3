// Matrices from matrices. T is double or ComplexDouble. All is collective.
#pragma once

#include "quadriga/core/sparse/rows.hpp"

namespace quadriga::sparse {

/// This rank's part of the diagonal of a square matrix.
template <Scalar T>
[[nodiscard]] Vector<T> diagonal_of(Context const& context, Rows<T> const& a);

/// A - shift I, for a square matrix. Its whole diagonal is stored.
template <Scalar T>
[[nodiscard]] Rows<T> shifted(Context const& context, Rows<T> const& a, T shift);

/// The conjugate transpose, with its rows split by `shares`.
template <Scalar T>
[[nodiscard]] Rows<T> adjoint(Context const& context, Rows<T> const& a, Partition const& shares);

/// SpGEMM: A B, with its rows shared as those of `a` are. It is quickest if most of each rank's columns of `b` lie in
/// its part of `column_shares`.
template <Scalar T>
[[nodiscard]] Rows<T> spgemm(Context const& context, Rows<T> const& a, Rows<T> const& b,
                             Partition const& column_shares);

/// A maximal set of vertices of a symmetric graph of which no two are within two edges of each other, ascending.
/// It works on one rank, and waits for the device.
[[nodiscard]] Vector<std::int32_t> distant_vertices(Exec const& exec, Vector<Index> const& offsets,
                                                    Vector<std::int32_t> const& neighbours);

}  // namespace quadriga::sparse
