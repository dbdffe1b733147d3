#include "quadriga/io/optimize/state_file.hpp"

#include "quadriga/io/files/checkpoint.hpp"

namespace quadriga::io {
namespace {

template <class T>
void read_part(Communicator const& comm, Hdf5Object const& checkpoint, std::string const& name, Index first,
               std::span<T> part) {
  comm.agree([&] {
    Hdf5Object const array(checkpoint.location() / ("state/" + name));
    if (!array.is_dataset() || array.size() < first + std::ssize(part)) {
      refuse_as_damaged(checkpoint.location(), "state/" + name);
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

bool OptimizerStateReader::has(std::string const& name) const {
  return comm_->all(comm_->agree([&] { return exists(checkpoint_->location() / ("state/" + name)); }));
}

void OptimizerStateReader::refuse(std::string const& name) const {
  refuse_as_damaged(checkpoint_->location(), "state/" + name);
}

}  // namespace quadriga::io
