// A program's real options, from the command line and from a deck. An input is one argument a line, then a blank line,
// and then the deck.
#include "apps/common/command_line.hpp"
#include "tests/fuzz/fuzz.hpp"

/// The linker puts this in the place of app::run.
extern "C" int __wrap__ZN8quadriga3app3runERKNS0_7ProgramEiPPc(quadriga::app::Program const& program, int argc,
                                                               char** argv) {
  using namespace quadriga;
  return fuzz::run(argc, argv, [&](std::string_view input) {
    std::size_t const blank = std::min(input.size(), input.find("\n\n"));
    std::string const line(input.substr(0, blank));
    if (line.find('\0') != std::string::npos) return;  // No argument can hold one.
    std::vector<std::string> arguments = blank > 0 ? app::split(line, '\n') : std::vector<std::string>();
    arguments.push_back("--config=" + fuzz::as_file(input.substr(blank)).string());
    app::CommonOptions common;
    (void)app::parse_command_line(program, arguments, common);
  });
}
