#include "quadriga/io/optimize/state_file.hpp"

namespace quadriga::io {
namespace {

template <class T>
void read_part(Communicator const& comm, Hdf5Object const& checkpoint, std::string const& name, Index first,
               std::span<T> part) {
  comm.agree([&] {
    Hdf5Object const array(checkpoint.location() / ("state/" + name));
    if (!array.is_dataset() || array.size() < first + std::ssize(part)) {
      throw InputError(array.location().str() + ": is too short; the checkpoint is damaged");
    }
    if (!part.empty()) array.read(first, part);
  });
}

}  // namespace

void OptimizerStateWriter::write(std::string const& name, Index total, Index first, std::span<double const> part) {
  file_->write_pieces<double>("state/" + name, {total}, {{first, part}});
}

void OptimizerStateWriter::write(std::string const& name, Index total, Index first, std::span<Index const> part) {
  file_->write_pieces<Index>("state/" + name, {total}, {{first, part}});
}

void OptimizerStateReader::read(std::string const& name, Index first, std::span<double> part) {
  read_part(*comm_, *checkpoint_, name, first, part);
}

void OptimizerStateReader::read(std::string const& name, Index first, std::span<Index> part) {
  read_part(*comm_, *checkpoint_, name, first, part);
}

}  // namespace quadriga::io
