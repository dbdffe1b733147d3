// PETSc's CG or GMRES(30) with no preconditioner on the matrix gen:poisson3d:SIDE, with b = ones and a tolerance of
// 1e-8. Prints the iterations, the median seconds of three solves after a warm-up, and |r|. PETSc's own options may
// follow.
#include <petscksp.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace {

PetscErrorCode make_poisson(PetscInt side, Mat* a) {
  PetscInt const size = side * side * side;
  PetscInt first = 0, end = 0;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, size, size, 7, nullptr, 6, nullptr, a));
  PetscCall(MatGetOwnershipRange(*a, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    PetscCall(MatSetValue(*a, row, row, 6, INSERT_VALUES));
    for (PetscInt const stride : {PetscInt{1}, side, side * side}) {
      if (row / stride % side > 0) PetscCall(MatSetValue(*a, row, row - stride, -1, INSERT_VALUES));
      if (row / stride % side < side - 1) PetscCall(MatSetValue(*a, row, row + stride, -1, INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode time_solves(char const* method, PetscInt side, PetscInt most_iterations) {
  Mat a = nullptr;
  Vec x = nullptr, b = nullptr;
  KSP solver = nullptr;
  PC preconditioner = nullptr;
  PetscCall(make_poisson(side, &a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(KSPSetOperators(solver, a, a));
  PetscCall(KSPSetType(solver, method));
  PetscCall(KSPGetPC(solver, &preconditioner));
  PetscCall(PCSetType(preconditioner, PCNONE));
  PetscCall(KSPSetTolerances(solver, 1e-8, 0, PETSC_DEFAULT, most_iterations));
  PetscCall(KSPSetFromOptions(solver));

  std::array<double, 4> seconds{};
  for (double& time : seconds) {
    PetscCall(PetscBarrier(nullptr));
    double const start = MPI_Wtime();
    PetscCall(KSPSolve(solver, b, x));
    time = MPI_Wtime() - start;
  }
  std::sort(seconds.begin() + 1, seconds.end());
  PetscInt iterations = 0;
  PetscReal residual = 0;
  PetscCall(KSPGetIterationNumber(solver, &iterations));
  PetscCall(KSPGetResidualNorm(solver, &residual));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%ld %.6e %.12e\n", long(iterations), seconds[2], double(residual)));
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  return MatDestroy(&a);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCheck(argc >= 4, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG,
             "Usage: bench-solve-petsc cg|gmres SIDE MOST_ITERATIONS");
  PetscCall(time_solves(argv[1], std::atoi(argv[2]), std::atoi(argv[3])));
  return PetscFinalize();
}
