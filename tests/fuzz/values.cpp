// Numbers, fields and locations, each beside an identity or the C library.
#include <cmath>
#include <cstdlib>

#include "quadriga/io/files/location.hpp"
#include "quadriga/io/text/fields.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace quadriga;

void check_number(std::string text) {
  std::optional<double> const real = io::parse_real(text);
  if (auto const whole = io::parse_integer(text)) {
    fuzz::expect(real == static_cast<double>(*whole), "a whole number is that real number");
  }
  if (!real || std::isnan(*real)) return;
  for (char& c : text) c = c == 'd' || c == 'D' ? 'e' : c;
  char* end = nullptr;
  fuzz::expect(*real == std::strtod(text.c_str(), &end) && end == text.data() + text.size(), "what strtod gives");
}

/// The quick way through a line gives what the slow one does.
void check_fields(std::string_view line) {
  std::vector<double> quick, slow;
  bool const quick_accepts = fuzz::accepts([&] {
    for (io::Fields fields(line); !fields.empty();) quick.push_back(fields.real("a number"));
  });
  bool const slow_accepts = fuzz::accepts([&] {
    for (io::Fields fields(line); !fields.empty();) {
      std::optional<double> const value = io::parse_real(fields.text("a number"));
      if (!value || !std::isfinite(*value)) throw InputError("no number");
      slow.push_back(*value);
    }
  });
  fuzz::expect(quick_accepts == slow_accepts && (!quick_accepts || quick == slow), "the same numbers both ways");
}

void check_location(std::string const& text) {
  std::string const object = io::Location::parse(text).object;
  fuzz::expect(object.starts_with('/') && object.find("//") == std::string::npos, "an absolute, single-slash path");
  fuzz::expect(object == "/" || !object.ends_with('/'), "no trailing slash");
}

}  // namespace

int main(int argc, char** argv) {
  return fuzz::run(argc, argv, [](std::string_view input) {
    check_number(std::string(input));
    check_fields(input);
    check_location(std::string(input));
  });
}
