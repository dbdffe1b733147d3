quadriga_library(expression
  HOST active.cpp expression.cpp model.cpp optimality.cpp uncertainty.cpp detail/triangle.cpp
       formula/check.cpp formula/code.cpp formula/constraints.cpp formula/lexer.cpp formula/parser.cpp formula/walk.cpp
  LINK Quadriga::runtime)

quadriga_library(objectives
  SOURCES built_in.cpp fit.cpp formula.cpp landscape.cpp lennard_jones.cpp
  HOST cluster.cpp landscape_verify.cpp
  LINK Quadriga::expression)
if(Kokkos_ENABLE_CUDA AND QUADRIGA_CUDA_KERNELS)
  # A team's reduction is a template, so its tuned form is a header, which detail/team.hpp picks by this.
  target_compile_definitions(quadriga_objectives PUBLIC QUADRIGA_OPTIMIZE_CUDA_REDUCTION)
endif()

quadriga_library(optimize
  SOURCES optimizer.cpp
          detail/device_engine.cpp detail/islands.cpp detail/jury.cpp detail/quasi_newton.cpp detail/ranking.cpp
          detail/sqp_relaxer.cpp
          methods/bees.cpp methods/bees_simple.cpp methods/cmaes.cpp methods/de.cpp methods/exhaustive.cpp
          methods/hopping.cpp
  HOST detail/check_options.cpp detail/course.cpp detail/plan.cpp detail/quadratic_program.cpp
       detail/restoration.cpp detail/sqp.cpp
  LINK Quadriga::objectives)
