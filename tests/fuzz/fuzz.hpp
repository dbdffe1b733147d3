// What every fuzzer uses. A parser may refuse any input with an InputError. All else is a finding: another exception,
// a sanitizer's report, a failed expect(), a second spent on one input, or a large allocation.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "quadriga/core/runtime/communicator.hpp"

namespace quadriga::fuzz {

/// Starts MPI and Kokkos, and calls `try_input` on each input that libFuzzer makes. The whole of main().
int run(int argc, char** argv, std::function<void(std::string_view)> const& try_input);

Context const& context();
Communicator const& comm();

/// A file of this name and these contents, in a folder of this process's own.
std::filesystem::path as_file(std::string_view contents, std::string const& name = "input");

/// Whether `work` ends without an InputError.
bool accepts(std::function<void()> const& work);

/// Makes the input a finding unless `holds`.
void expect(bool holds, char const* what);

}  // namespace quadriga::fuzz
