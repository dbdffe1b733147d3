#include "tests/fuzz/fuzz.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "quadriga/core/runtime/session.hpp"

// libFuzzer's entry for a program that has a main() of its own.
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*try_input)(std::uint8_t const*, std::size_t));

namespace quadriga::fuzz {
namespace {

std::function<void(std::string_view)> const* subject = nullptr;
Session const* session = nullptr;
std::string folder;

}  // namespace

int run(int argc, char** argv, std::function<void(std::string_view)> const& try_input) {
  setenv("OMPI_MCA_opal_signal", "", 1);  // libFuzzer leaves a signal alone if another library has taken it.
  World const world;
  Session const own_session(world);
  session = &own_session;
  subject = &try_input;
  folder = std::filesystem::temp_directory_path() / "quadriga-fuzz-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return EXIT_FAILURE;
  std::atexit([] { std::filesystem::remove_all(folder); });  // The driver ends with exit().
  return LLVMFuzzerRunDriver(&argc, &argv, [](std::uint8_t const* bytes, std::size_t size) {
    accepts([&] { (*subject)({reinterpret_cast<char const*>(bytes), size}); });
    return 0;
  });
}

Context const& context() { return session->context(); }
Communicator const& comm() { return comm_of(context()); }

std::filesystem::path as_file(std::string_view contents, std::string const& name) {
  std::filesystem::path path = std::filesystem::path(folder) / name;
  std::filesystem::remove(path);  // Some file systems flush a file that is written over.
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

bool accepts(std::function<void()> const& work) {
  try {
    work();
    return true;
  } catch (InputError const&) {
    return false;
  }
}

void expect(bool holds, char const* what) {
  if (holds) return;
  std::fprintf(stderr, "Expected: %s\n", what);
  std::abort();
}

}  // namespace quadriga::fuzz
