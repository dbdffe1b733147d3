/* The C interface, from C. Each right-hand side is made from a known x. */
#include "quadriga/core/krylov/c/solver.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { size = 40 };

/* The matrices have condition numbers below 10, x is below 100, and rtol is 1e-12. */
static double const tolerance = 1e-8;
static int rank, ranks, first, rows, failures;

#define EXPECT(holds) expect(holds, #holds, __LINE__)

static void expect(int holds, char const* what, int line) {
  if (holds) return;
  fprintf(stderr, "rank %d, line %d: expected %s; the last error is '%s'\n", rank, line, what, quadriga_last_error());
  ++failures;
}

static int refuses(int code, char const* words) {
  return code == QUADRIGA_BAD_INPUT && strstr(quadriga_last_error(), words) != NULL;
}

static int is_near(double const* x, double factor) {
  for (int i = 0; i < rows; ++i) {
    if (!(fabs(x[i] - factor * (first + i)) < tolerance)) return 0;
  }
  return 1;
}

/* The rows of tridiag(-1, 4, -2), and b for x_i = i and for twice that. */
static int32_t offsets[size + 1], indices[3 * size];
static double values[3 * size], b[2 * size];

static void make_rows(void) {
  for (int i = 0, k = 0; i < rows; offsets[++i] = k) {
    for (int j = first + i - 1; j <= first + i + 1; ++j) {
      if (j < 0 || j >= size) continue;
      indices[k] = j;
      values[k] = j < first + i ? -1 : j == first + i ? 4 : -2;
      b[i] += values[k++] * j;
    }
    b[rows + i] = 2 * b[i];
  }
}

/* Only the first rank has Kokkos after this, so the next solver starts it on the others. */
static void solves_on_one_rank_alone(void) {
  int32_t const one_offsets[] = {0, 1}, one_index = 0;
  double const value = 4, side = 2;
  double x = 0;
  quadriga_solver* solver;
  if (rank != 0) return;
  EXPECT(quadriga_solver_create(MPI_COMM_SELF, 0, 1, 1, one_offsets, &one_index, &value, &solver) == QUADRIGA_OK);
  EXPECT(quadriga_solver_solve(solver, 1, &side, &x) == QUADRIGA_OK && fabs(x - 0.5) < tolerance);
  quadriga_solver_destroy(solver);
}

static void solves_a_sequence(void) {
  quadriga_solver* solver;
  quadriga_result result;
  double x[2 * size], doubled[3 * size];
  EXPECT(quadriga_solver_create(MPI_COMM_WORLD, 0, rows, size, offsets, indices, values, &solver) == QUADRIGA_OK);
  EXPECT(quadriga_solver_set(solver, "rtol", "1e-12") == QUADRIGA_OK);
  EXPECT(quadriga_solver_set(solver, "method", "gmres") == QUADRIGA_OK);
  EXPECT(quadriga_solver_set(solver, "precond", "ilu") == QUADRIGA_OK);
  for (int i = 0; i < 2 * size; ++i) x[i] = NAN;
  EXPECT(quadriga_solver_solve(solver, 2, b, x) == QUADRIGA_OK);
  EXPECT(is_near(x, 1) && is_near(x + rows, 2));
  EXPECT(quadriga_solver_result(solver, 1, &result) == QUADRIGA_OK);
  EXPECT(strcmp(result.status, "converged") == 0 && strcmp(result.method, "gmres") == 0);
  EXPECT(result.iterations > 0 && result.relative_residual <= 1e-12);

  for (int k = 0; k < offsets[rows]; ++k) doubled[k] = 2 * values[k];
  EXPECT(quadriga_solver_update(solver, doubled) == QUADRIGA_OK);
  EXPECT(quadriga_solver_solve(solver, 1, b, x) == QUADRIGA_OK && is_near(x, 0.5));
  EXPECT(quadriga_solver_set(solver, "x0", "x") == QUADRIGA_OK);
  EXPECT(quadriga_solver_solve(solver, 1, b, x) == QUADRIGA_OK);
  EXPECT(quadriga_solver_result(solver, 0, &result) == QUADRIGA_OK && result.iterations == 0);

  EXPECT(quadriga_solver_set(solver, "max-iterations", "0") == QUADRIGA_OK);
  EXPECT(quadriga_solver_solve(solver, 1, b + rows, x) == QUADRIGA_NOT_SOLVED);
  EXPECT(strstr(quadriga_last_error(), "iteration_limit") != NULL);
  quadriga_solver_destroy(solver);
}

/* Row i has 1 in the column after the diagonal, and then 2 + i twice on the diagonal. */
static void solves_complex_rows_in_any_order(void) {
  int64_t wide_offsets[size + 1] = {1}, wide_indices[3 * size];
  double complex entries[3 * size], side[size], x[size];
  quadriga_solver* solver;
  for (int i = 0; i < rows; ++i) {
    int const row = first + i, next = (row + 1) % size;
    wide_offsets[i + 1] = 3 * i + 4;
    wide_indices[3 * i] = next + 1;
    wide_indices[3 * i + 1] = wide_indices[3 * i + 2] = row + 1;
    entries[3 * i] = 1;
    entries[3 * i + 1] = entries[3 * i + 2] = 2 + I;
    side[i] = (next + I) + (4 + 2 * I) * (row + I);
  }
  EXPECT(quadriga_solver_create(MPI_COMM_WORLD, QUADRIGA_COMPLEX | QUADRIGA_INT64 | QUADRIGA_ONE_BASED, rows, size,
                                wide_offsets, wide_indices, entries, &solver) == QUADRIGA_OK);
  EXPECT(quadriga_solver_set(solver, "rtol", "1e-12") == QUADRIGA_OK);
  for (int factor = 1; factor <= 2; ++factor) {
    EXPECT(quadriga_solver_solve(solver, 1, side, x) == QUADRIGA_OK);
    for (int i = 0; i < rows; ++i) EXPECT(cabs(factor * x[i] - (first + i + I)) < tolerance);
    for (int k = 0; k < 3 * rows; ++k) entries[k] *= 2;
    EXPECT(quadriga_solver_update(solver, entries) == QUADRIGA_OK);
  }
  quadriga_solver_destroy(solver);
}

/* One column of ones, whose least-squares solution is the mean of b. The last rank has all the rows. */
static void solves_least_squares(void) {
  int32_t const three_offsets[] = {0, 1, 2, 3}, zeros[] = {0, 0, 0};
  double const ones[] = {1, 1, 1}, side[] = {1, 2, 6};
  double x = 0;
  quadriga_solver* solver;
  int const code = rank == ranks - 1
                       ? quadriga_solver_create(MPI_COMM_WORLD, 0, 3, 1, three_offsets, zeros, ones, &solver)
                       : quadriga_solver_create(MPI_COMM_WORLD, 0, 0, 1, NULL, NULL, NULL, &solver);
  EXPECT(code == QUADRIGA_OK && quadriga_solver_unknowns(solver) == (rank == 0));
  EXPECT(quadriga_solver_solve(solver, 1, side, &x) == QUADRIGA_OK && fabs(x - (rank == 0 ? 3 : 0)) < tolerance);
  quadriga_solver_destroy(solver);
}

static void names_each_fault_on_every_rank(void) {
  quadriga_solver* solver;
  quadriga_result result;
  double x[size], bad[3 * size];
  EXPECT(refuses(quadriga_solver_create(MPI_COMM_WORLD, 0, rows, size - 1, offsets, indices, values, &solver),
                 "is 39, outside the columns 0 to 38"));
  EXPECT(solver == NULL && refuses(quadriga_solver_solve(solver, 1, b, x), "solver is a null pointer"));
  EXPECT(
      refuses(quadriga_solver_create(MPI_COMM_WORLD, QUADRIGA_ONE_BASED, rows, size, offsets, indices, values, &solver),
              "item 1 of offsets is 0"));
  EXPECT(refuses(quadriga_solver_create(MPI_COMM_WORLD, 16, rows, size, offsets, indices, values, &solver), "flags"));

  EXPECT(quadriga_solver_create(MPI_COMM_WORLD, 0, rows, size, offsets, indices, values, &solver) == QUADRIGA_OK);
  EXPECT(refuses(quadriga_solver_set(solver, "tolerance", "1"), "rtol"));
  EXPECT(refuses(quadriga_solver_set(solver, "precond", "best"), "precond: 'best' is not one of"));
  EXPECT(refuses(quadriga_solver_set(solver, "rtol", "nan"), "rtol: 'nan' is not a number"));
  EXPECT(refuses(quadriga_solver_result(solver, 0, &result), "there is no result 0"));
  for (int k = 0; k < 3 * size; ++k) bad[k] = rank == ranks - 1 && k == 2 ? INFINITY : 1;
  EXPECT(refuses(quadriga_solver_update(solver, bad), "item 2 of values"));
  EXPECT(refuses(quadriga_solver_solve(solver, 1, bad, x), "item 2 of b"));
  EXPECT(quadriga_solver_set(solver, "rtol", "1e-12") == QUADRIGA_OK);
  EXPECT(quadriga_solver_solve(solver, 1, b, x) == QUADRIGA_OK && is_near(x, 1));
  quadriga_solver_destroy(solver);
}

int main(int argc, char** argv) {
  quadriga_solver* late;
  EXPECT(refuses(quadriga_solver_create_fortran(0, 0, 0, 0, NULL, NULL, NULL, &late), "MPI is not running"));
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  /* The shares are uneven, and of four ranks the first has no rows. */
  first = rank == 0 || (ranks == 4 && rank == 1) ? 0 : size * rank * rank / (ranks * ranks);
  rows = (ranks == 4 && rank == 0 ? 0 : size * (rank + 1) * (rank + 1) / (ranks * ranks)) - first;
  make_rows();

  solves_on_one_rank_alone();
  solves_a_sequence();
  solves_complex_rows_in_any_order();
  solves_least_squares();
  names_each_fault_on_every_rank();

  EXPECT(quadriga_solver_create(MPI_COMM_WORLD, 0, rows, size, offsets, indices, values, &late) == QUADRIGA_OK);
  MPI_Finalize();
  quadriga_solver_destroy(late);
  return failures > 0;
}
