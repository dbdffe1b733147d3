#include <gmock/gmock.h>

#include <cmath>

#include "apps/common/progress_meter.hpp"
#include "apps/common/summary.hpp"

namespace quadriga::app {
namespace {

using namespace std::chrono_literals;

/// What a meter prints for work that reports once a second for this long.
std::string shown(bool terminal, Index seconds) {
  std::string text(1 << 16, '\0');
  std::FILE* const stream = fmemopen(text.data(), text.size(), "w");
  ProgressMeter meter(stream, terminal);
  auto const start = ProgressMeter::Clock::now();
  meter.restart(start);
  for (Index done = 0; done <= seconds; ++done) meter.update(done, seconds, "steps", start + done * 1s);
  meter.clear();
  std::fclose(stream);
  return text.substr(0, text.find('\0'));
}

TEST(ProgressMeter, DrawsABarOnATerminalAndTakesItAway) {
  std::string const text = shown(true, 2);
  EXPECT_THAT(text, testing::HasSubstr("\r[###############               ]  50%  1 of 2 steps, 1 s"));
  EXPECT_THAT(text, testing::EndsWith("\r\x1b[K"));
}

TEST(ProgressMeter, WritesFewPlainLinesToALog) {
  EXPECT_EQ(shown(false, 4), "");
  std::string const text = shown(false, 3600);
  EXPECT_THAT(text, testing::StartsWith("progress:   0%  5 of 3600 steps, 5 s\n"));
  EXPECT_LT(std::ranges::count(text, '\n'), 30);
  EXPECT_EQ(text.find('\r'), std::string::npos);
}

TEST(Summary, KeepsNumbersExactAndTextAsText) {
  Summary summary;
  summary.set("id", Index{9223372036854775807}).set("third", 1.0 / 3).set("bad", std::vector{HUGE_VAL, std::nan("")});
  summary.set("name", "a\"\n\xff");
  EXPECT_EQ(summary.json(),
            "{\"id\":9223372036854775807,\"third\":0.3333333333333333,\"bad\":[null,null],\"name\":"
            "\"a\\\"\\n\xEF\xBF\xBD\"}\n");
}

}  // namespace
}  // namespace quadriga::app
