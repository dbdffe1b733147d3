#include "quadriga/io/files/checkpoint.hpp"

#include <fmt/format.h>

#include "quadriga/io/hdf5/result_file.hpp"
#include "quadriga/io/hdf5/seal.hpp"
#include "quadriga/io/hdf5/trial_read.hpp"

namespace quadriga::io {

void require_intact(Communicator const& comm, Location const& checkpoint) {
  std::error_code absent;
  if (!comm.any(comm.rank() == 0 && std::filesystem::is_regular_file(checkpoint.file, absent))) return;
  Seal const seal = check_seal(comm, checkpoint.file);
  if (seal == Seal::intact || (seal == Seal::none && comm.all(comm.rank() != 0 || survives_reading(checkpoint))))
    return;
  throw InputError(fmt::format("{}: is damaged, {}; remove it, or name another --checkpoint", checkpoint.str(),
                               seal == Seal::broken ? "or has been changed since it was written" : "in its metadata"));
}

std::string problem_of(Hdf5Object const& checkpoint) {
  std::string const name = checkpoint.location().str();
  std::optional<std::string> const problem = checkpoint.text_attribute("problem");
  if (!problem) throw InputError(name + ": is not a checkpoint; name another --checkpoint");
  if (checkpoint.integer_attribute("format_version") > format_version) {
    throw InputError(name + ": was written by a later version, whose checkpoints this one cannot read");
  }
  return *problem;
}

void refuse_as_damaged(Location const& checkpoint, std::string const& part) {
  throw InputError(
      fmt::format("{}: is damaged, in '{}'; remove it, or name another --checkpoint", checkpoint.str(), part));
}

}  // namespace quadriga::io
