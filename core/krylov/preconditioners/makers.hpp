// The preconditioners that preconditioner.hpp chooses from.
#pragma once

#include "quadriga/core/krylov/preconditioner.hpp"

namespace quadriga::krylov::detail {

/// What they all have in common.
template <class T>
class Preconditioner : public Operator<T> {
 public:
  Preconditioner(Context const& context, Partition shares) : context_(&context), shares_(std::move(shares)) {}

  [[nodiscard]] Partition const& shares() const override { return shares_; }
  [[nodiscard]] bool replayable() const override { return true; }
  [[nodiscard]] Exec const& exec() const { return context_->exec(); }

 private:
  Context const* context_;
  Partition shares_;
};

/// The reciprocals of a diagonal, or with `positive` of its magnitudes. Throws InputError, which says that `user` needs
/// it, if an element is zero.
template <Scalar W>
[[nodiscard]] Vector<W> invert_diagonal(Context const& context, Partition const& shares, Vector<W> const& diagonal,
                                        bool positive, char const* user);

/// Multiplies by blocks of this size. Element k of row i is `inverses[k * rows + i]`.
template <Scalar T>
[[nodiscard]] std::unique_ptr<Operator<T>> make_block_diagonal(Context const& context, Partition const& shares,
                                                               Vector<Wide<T>> const& inverses, Index size);

/// The inverses of the diagonal blocks in that form.
template <Scalar W>
[[nodiscard]] Vector<W> invert_blocks(Context const& context, sparse::Rows<W> const& rows, Index size);

template <Scalar T>
[[nodiscard]] std::unique_ptr<Operator<T>> make_ilu(Context const& context, sparse::Rows<Wide<T>> const& rows,
                                                    Index level);

template <Scalar T>
[[nodiscard]] std::unique_ptr<Operator<T>> make_amg(Context const& context, Operator<T> const& a,
                                                    sparse::Rows<Wide<T>> const& rows);

}  // namespace quadriga::krylov::detail
