#pragma once

#include <optional>
#include <string>

#include "apps/common/options.hpp"
#include "quadriga/core/krylov/method.hpp"

namespace quadriga::app {

class Job;

/// What the user asked of quadriga-solve.
struct Request : krylov::SystemOptions {
  std::string matrix, rhs, guess, saved_matrix;
};

inline Choices<krylov::Method> const method_names{
    {"auto", krylov::Method::automatic},        {"cg", krylov::Method::cg},       {"minres", krylov::Method::minres},
    {"minres-qlp", krylov::Method::minres_qlp}, {"gmres", krylov::Method::gmres}, {"fgmres", krylov::Method::fgmres},
    {"bicgstab", krylov::Method::bicgstab},     {"lsqr", krylov::Method::lsqr},   {"lsmr", krylov::Method::lsmr}};

inline Choices<std::optional<krylov::Preconditioning>> const precond_names{
    {"none", std::nullopt},
    {"jacobi", krylov::Preconditioning::jacobi},
    {"block-jacobi", krylov::Preconditioning::block_jacobi},
    {"chebyshev", krylov::Preconditioning::chebyshev},
    {"ilu", krylov::Preconditioning::ilu},
    {"amg", krylov::Preconditioning::amg}};

/// Reads, solves, reports and writes.
void solve(Job& job, Request const& request);

}  // namespace quadriga::app
