quadriga_test(apps HOST options_test.cpp reporting_test.cpp LINK Quadriga::app)
