#pragma once

#include "apps/solve/request.hpp"
#include "quadriga/io/krylov/system.hpp"

namespace quadriga::app {

/// Whether any input is complex, which makes all so.
[[nodiscard]] bool is_complex_request(Context const& context, Request const& request);

/// Reads or generates the inputs, balances a sparse matrix, saves it if that is asked, and reports its size.
template <Scalar W>
[[nodiscard]] krylov::System<W> load(Job& job, Request const& request);

/// From a file or a generator. Collective.
template <Scalar W>
[[nodiscard]] krylov::MatrixRows<W> load_matrix(Job& job, std::string const& name);

}  // namespace quadriga::app
