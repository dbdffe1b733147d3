#include "quadriga/io/files/checkpoint_file.hpp"

#include "quadriga/io/files/checkpoint.hpp"
#include "quadriga/io/hdf5/checksums.hpp"

namespace quadriga::io {

void Hdf5Writer::write(std::string const& name, std::vector<Index> const& shape, Index first, Values values) {
  std::visit([&]<class T>(std::span<T const> part) { file_->write_pieces<T>(name, shape, {{first, part}}); }, values);
}

std::optional<Index> Hdf5Reader::size(std::string const& name) const {
  Index const count = comm_->agree([&] {
    Location const location = checkpoint_->location() / name;
    if (!exists(location)) return Index{-1};
    Hdf5Object const array(location);
    if (!array.is_dataset()) refuse(name);
    return array.size();
  });
  return comm_->any(count < 0) ? std::nullopt : std::optional(count);
}

void Hdf5Reader::refuse(std::string const& name) const { refuse_as_damaged(checkpoint_->location(), name); }

std::optional<Index> Hdf5Reader::integer(std::string const& name) const {
  return comm_->agree([&] { return checkpoint_->integer_attribute(name); });
}

void Hdf5Reader::read_range(std::string const& name, Index first, Values values) const {
  auto const read_part = [&](auto part) {
    if (!part.empty()) Hdf5Object(checkpoint_->location() / name).read(first, part);
  };
  comm_->agree([&] { std::visit(read_part, values); });
}

CheckpointFile::CheckpointFile(Communicator const& comm, Location location, std::string problem,
                               std::optional<double> interval)
    : comm_(&comm), location_(std::move(location)), problem_(std::move(problem)), interval_(interval) {}

bool CheckpointFile::save_is_due() {
  if (!interval_) return false;
  return comm_->any(std::chrono::duration<double>(std::chrono::steady_clock::now() - last_save_).count() >= *interval_);
}

std::optional<Hdf5Object> CheckpointFile::open() const {
  if (!comm_->any(comm_->agree([&] { return exists(location_); }))) return std::nullopt;
  return comm_->agree([&] {
    Hdf5Object checkpoint(location_);
    if (problem_of(checkpoint) != problem_) throw InputError(location_.str() + ": is a checkpoint of another problem");
    return checkpoint;
  });
}

void CheckpointFile::save(Write const& write) {
  static_cast<void>(open());
  comm_->barrier();  // Every rank has closed it.
  WriteOptions options;
  options.checkpoint = true;
  ResultFile file(*comm_, location_, "quadriga::io::CheckpointFile", std::move(options));
  file.set_text("problem", problem_);
  Hdf5Writer writer(*comm_, file);
  write(writer);
  file.commit();
  last_save_ = std::chrono::steady_clock::now();
}

bool CheckpointFile::restore(Read const& read) {
  std::optional<Hdf5Object> const checkpoint = open();
  if (!checkpoint) return false;
  if (auto const part = find_damage(*comm_, *checkpoint)) refuse_as_damaged(location_, *part);
  Hdf5Reader reader(*comm_, *checkpoint);
  read(reader);
  return true;
}

}  // namespace quadriga::io
