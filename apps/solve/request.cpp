#include "apps/solve/request.hpp"

namespace quadriga::app {

void define_request(Options& options, Request& request) {
  krylov::SolveOptions& solve = request.solve;
  krylov::PreconditionerOptions& precond = request.preconditioner_options;
  options.required("matrix", request.matrix,
                   "FILE[:/path] in Matrix Market, HDF5, MATLAB, .npz, .npy, PETSc binary or Harwell-Boeing; "
                   "gen:poisson3d:N or gen:dense-symmetric:N");
  options.text("--rhs", "FILE", request.rhs,
               "Right-hand sides, as columns, in text or a format for matrices. By default, ones");
  options.text("--x0", "FILE", request.guess, "The starting guess. By default, zeros");
  options.choice("--method", request.method, krylov::method_names(),
                 "auto chooses by shape and symmetry, and says why");
  options.choice("--precond", request.preconditioner, krylov::preconditioner_names(),
                 "The preconditioner. By default auto, which chooses and says why; with a named --method, none");
  options.text("--coordinates", "FILE", request.coordinates,
               "For amg: a row of x, y, z for each node, whose unknowns are adjacent");
  options.text("--near-null", "FILE", request.near_null,
               "For amg: the vectors that the matrix nearly annihilates, as columns");
  options.text("--fields", "FILE", request.fields,
               "For schur: each row's field. By default, rows with no diagonal are the second");
  options.text("--precond-matrix", "FILE", request.preconditioner_matrix, "Build the preconditioner from this matrix");
  options.real("--rtol", solve.rtol, {.least = 0},
               "Stop once |b - Ax| <= atol + rtol |b|. Badly scaled rows are also checked one by one");
  options.real("--atol", solve.atol, {.least = 0}, "See --rtol");
  options.real("--ls-tol", solve.ls_tol, {0, 1e-2}, "x is a least-squares solution once |A^H r| <= ls-tol |A| |r|");
  options.integer("--max-iterations", solve.max_iterations, {.least = 0},
                  "For each right-hand side. By default 10 a row, and at least 100000");
  options.custom(
      "--shift", "NUMBER",
      [&request](std::string const& text) {
        auto const [real, imaginary] = krylov::split_complex(text);
        request.shift = {to_real(real), to_real(imaginary)};
      },
      "Solve (A - shift I) x = b. It may be complex, as in 1.5+0.1i", "0");
  options.real("--damp", request.damp, {.least = 0}, "Minimise |b - Ax|^2 + damp^2 |x|^2, with lsqr or lsmr");
  options.integer("--restart", request.restart, {.least = 1}, "The steps of gmres and fgmres between restarts");
  options.flag("--single-reduction", request.single_reduction,
               "cg takes one global reduction an iteration, for many ranks");
  options.flag("--pipelined", request.pipelined, "cg takes one, and hides it behind the product with the matrix");
  options.integer("--ilu-level", precond.ilu_level, {.least = 0}, "The level of fill of ilu");
  options.real("--drop-tol", precond.drop_tolerance, {0, 1}, "ilut drops what is less than this, relative to its row");
  options.integer("--overlap", precond.overlap, {.least = 0},
                  "The layers of other ranks' rows that ilu and ilut take in");
  options.integer("--recycle", request.recycle, {0, krylov::SystemOptions::most_recycled},
                  "Deflate this many slow vectors, learnt from the earlier right-hand sides");
  options.integer("--block-size", precond.block_size, {1, krylov::PreconditionerOptions::largest_block},
                  "The rows in a block of block-jacobi");
  options.integer("--chebyshev-degree", precond.degree, {1, 1000}, "The degree of chebyshev");
  options.choice("--precision", request.single, {{"double", false}, {"single", true}},
                 "The precision of the iteration. Residuals are always checked in double");
  options.choice("--reorder", request.reorder, {{"auto", true}, {"none", false}},
                 "Renumber the matrix if that shrinks the halos or suits the caches. Files keep your order");
  options.text("--save-matrix", "FILE", request.saved_matrix,
               "Also write the matrix as HDF5, which later runs read faster");
}

}  // namespace quadriga::app
