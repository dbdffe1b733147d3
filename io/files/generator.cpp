#include "quadriga/io/files/generator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {
namespace {

constexpr std::string_view generator_prefix = "gen:";

}  // namespace

bool Generator::is_named_by(std::string_view input) { return lower_case(input).starts_with(generator_prefix); }

Generator Generator::parse(std::string_view input, std::initializer_list<std::string_view> forms) {
  std::string const name = is_named_by(input) ? lower_case(input.substr(generator_prefix.size())) : "";
  std::size_t const colon = name.find(':');
  bool const sized = colon != std::string::npos;
  Generator generator{name.substr(0, colon), sized ? parse_integer(name.substr(colon + 1)) : std::nullopt};
  for (std::string_view const form : forms) {
    if (sized ? generator.size && form.starts_with(generator.kind + ":") : form == generator.kind) return generator;
  }
  throw InputError(fmt::format("{} is not a generated input; use gen:{}", quote(input),
                               fmt::join(forms.begin(), forms.end(), " or gen:")));
}

}  // namespace quadriga::io
