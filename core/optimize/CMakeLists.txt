quadriga_library(expression
  HOST local/active.cpp formula/expression.cpp objectives/model.cpp verify/optimality.cpp local/uncertainty.cpp local/triangle.cpp
       formula/check.cpp formula/code.cpp formula/constraints.cpp formula/lexer.cpp formula/parser.cpp formula/walk.cpp
  LINK Quadriga::dense)

quadriga_library(objectives
  SOURCES objectives/built_in.cpp objectives/fit.cpp objectives/formula.cpp objectives/landscape.cpp objectives/lennard_jones.cpp
  HOST objectives/cluster.cpp verify/landscape.cpp
  LINK Quadriga::expression)

quadriga_library(optimize
  SOURCES driver/optimizer.cpp driver/problem.cpp
          driver/device_engine.cpp driver/islands.cpp driver/evaluator.cpp local/quasi_newton.cpp methods/ranking.cpp
          local/sqp_relaxer.cpp
          methods/bees.cpp methods/bees_simple.cpp methods/cmaes.cpp methods/cmaes_adaptation.cpp
          methods/cmaes_sampling.cpp methods/cmaes_sums.cpp methods/de.cpp methods/exhaustive.cpp methods/hopping.cpp
          pareto/device_fronts.cpp pareto/pareto.cpp pareto/variation.cpp simulation/on_device.cpp
  HOST driver/check_options.cpp driver/driver.cpp driver/plan.cpp local/quadratic_program.cpp
       local/restoration.cpp local/sqp.cpp verify/problem.cpp driver/opening.cpp pareto/selection.cpp
       portfolio/coordinate_search.cpp portfolio/descent.cpp portfolio/evolution.cpp portfolio/portfolio.cpp
       portfolio/space.cpp portfolio/surrogate.cpp portfolio/surrogate_cmaes.cpp
       simulation/dispatcher.cpp simulation/proposer.cpp simulation/record.cpp simulation/simulation.cpp
  LINK Quadriga::objectives)
