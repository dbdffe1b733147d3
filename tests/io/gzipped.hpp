#pragma once

#include <zlib.h>

#include "tests/support/harness.hpp"

namespace quadriga::test {

/// As scratch_file(), but compressed.
inline std::filesystem::path gzipped(std::string const& name, std::string const& text) {
  comm().barrier();
  if (comm().rank() == 0) {
    gzFile file = gzopen(scratch_path(name).c_str(), "wb1");
    gzfwrite(text.data(), 1, text.size(), file);
    gzclose(file);
  }
  comm().barrier();
  return scratch_path(name);
}

}  // namespace quadriga::test
