quadriga_test(optimize
  SOURCES cholesky_test.cpp cluster_test.cpp constraints_test.cpp fit_test.cpp formula_test.cpp optimizer_test.cpp
          pareto_test.cpp ranks_test.cpp scale_test.cpp table_test.cpp
  LINK Quadriga::optimize_io)
