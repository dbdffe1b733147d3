quadriga_test(apps HOST reporting_test.cpp LINK Quadriga::app)
