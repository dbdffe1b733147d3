#include "quadriga/io/plot/chart.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "quadriga/io/plot/detail/scale.hpp"

namespace quadriga::io {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Scale, CoversAnyExtentWithAFewDistinctTicks) {
  std::mt19937 random(1);
  auto const any_size = [&] { return std::pow(10.0, std::uniform_real_distribution<>(-300, 300)(random)); };
  for (int trial = 0; trial < 3000; ++trial) {
    bool const logarithmic = trial % 2 == 0;
    double const low = any_size() * (logarithmic || trial % 4 == 1 ? 1 : -1);
    double const high = low + (trial % 3 == 0 ? any_size() : std::abs(low) * std::pow(10.0, -(trial % 19)));
    detail::Scale const scale({low, high}, logarithmic, false);
    EXPECT_GE(scale.place(low), -0.01) << low << " " << high;
    EXPECT_LE(scale.place(high), 1.01) << low << " " << high;
    auto const ticks = scale.ticks();
    ASSERT_THAT(ticks.size(), testing::AllOf(testing::Ge(2), testing::Le(11))) << low << " " << high;
    EXPECT_EQ(std::ranges::adjacent_find(ticks, {}, &detail::Tick::text), ticks.end()) << low << " " << high;
  }
}

TEST(Chart, StaysSmallAndKeepsTheSpikeOfALongSeries) {
  Series curve{"", {}, std::vector<double>(1'000'000, 1)};
  curve.y[400'001] = 8;
  std::string const svg = to_svg({"", {}, {}, {curve}});
  EXPECT_LT(svg.size(), 30'000);
  EXPECT_THAT(svg, HasSubstr("V44.0V404.0V404.0"));  // From the top of the frame to its bottom.
}

TEST(Chart, HoldsOnlyFiniteNumbersWhateverItIsGiven) {
  for (std::vector<double> const& values :
       {std::vector<double>{}, {0}, {NAN, HUGE_VAL}, {-1, 0}, {1.7e308, -1.7e308}}) {
    for (auto const style : {Series::Style::line, Series::Style::points, Series::Style::bars}) {
      std::string const svg = to_svg({"", {}, {"", true}, {{"", {}, values, style}}});
      EXPECT_THAT(svg, testing::AllOf(Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
    }
  }
}

TEST(Chart, ShortensTextBetweenCharacters) {
  EXPECT_EQ(shortened("τ = λx", 6), "τ = λx");
  EXPECT_EQ(shortened("τ = λx", 5), "τ = λ...");
}

TEST(Chart, WritesOnlyWhatXmlCanHold) {
  EXPECT_THAT(to_svg({"<a>&\x01\xff\xef\xbf\xbf!", {}, {}, {}}), HasSubstr(">&#60;a&#62;&#38; \xef\xbf\xbd!</text>"));
}

}  // namespace
}  // namespace quadriga::io
