// A command of quadriga-sht on arrays. The program plans it for a generated input that has their layout, and the arrays
// then take the place of what it would draw or read.
#pragma once

#include "apps/sht/commands.hpp"
#include "apps/sht/jobs.hpp"
#include "python/binding/call.hpp"

namespace quadriga::python {

/// The command of that name.
[[nodiscard]] std::unique_ptr<app::sht::RequestCommand> sky_command(std::string const& name);

/// Completes the job with the arrays "mask", "mask2", "beam", "beam2" and "bin", and with those of the spectra and the
/// points, whose names are the texts "spectra" and "points". It leaves the inputs and the output. Collective.
[[nodiscard]] app::sht::Opened open_sky(Call& call, app::sht::Request request);

}  // namespace quadriga::python
