#include "apps/common/options.hpp"

#include <gmock/gmock.h>

namespace quadriga::app {
namespace {

TEST(Options, TimesAreReadAsPeopleAndSlurmWriteThem) {
  for (auto const& [text, seconds] : std::vector<std::pair<std::string, double>>{{"90", 90},
                                                                                 {"90s", 90},
                                                                                 {"0.5", 0.5},
                                                                                 {"1e3", 1000},
                                                                                 {"15m", 900},
                                                                                 {"15 MIN", 900},
                                                                                 {"1.5h", 5400},
                                                                                 {"2d", 172800},
                                                                                 {"1:30", 90},
                                                                                 {"1:30:00", 5400},
                                                                                 {"48:00:00", 172800},
                                                                                 {"1-00:00:09", 86409}}) {
    EXPECT_EQ(to_seconds(text), seconds) << text;
  }
  for (char const* text :
       {"", "s", "-1", "-1:30", "1:60", "1:2:3:4", "1::3", "5 weeks", "1h30m", "nan", "inf", "1,5h"}) {
    EXPECT_THROW(static_cast<void>(to_seconds(text)), InputError) << text;
  }
}

}  // namespace
}  // namespace quadriga::app
