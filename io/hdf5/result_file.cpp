#include "quadriga/io/hdf5/result_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "quadriga/io/hdf5/library.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/version.hpp"

namespace quadriga::io {
namespace {

namespace fs = std::filesystem;
using detail::Handle;
using detail::own;

Handle making_groups() {
  Handle links = own(H5Pcreate(H5P_LINK_CREATE));
  detail::check(H5Pset_create_intermediate_group(links.get(), 1));
  detail::check(H5Pset_char_encoding(links.get(), H5T_CSET_UTF8));
  return links;
}

/// Whether writing to `target` has to keep what its file holds.
bool adds_to_file(Location const& target) { return target.names_object() && exists(Location{target.file}); }

}  // namespace

void ResultFile::check(Communicator const& comm, Location const& target) {
  StagedFile::check(comm, target.file);
  comm.agree([&] {
    // Looking for the group refuses a file that is not HDF5, and a dataset on the way.
    if (comm.rank() == 0) static_cast<void>(exists(target));
  });
}

ResultFile::ResultFile(Communicator const& comm, Location const& target, std::string const& command)
    : comm_(&comm), target_(target), staged_(std::in_place, comm, target.file) {
  bool const adding = comm.any(comm.rank() == 0 && adds_to_file(target));
  step([&] {
    if (adding && comm.rank() == 0) fs::copy_file(target.file, path(), fs::copy_options::overwrite_existing);
  });
  open(adding);
  step([&] {
    char const* const name = target.object.c_str();
    if (!target.names_object()) {
      group_ = own(H5Gopen2(file_.get(), name, H5P_DEFAULT));
      return;
    }
    if (detail::has_link(file_, name)) detail::check(H5Ldelete(file_.get(), name, H5P_DEFAULT));
    group_ = own(H5Gcreate2(file_.get(), name, making_groups().get(), H5P_DEFAULT, H5P_DEFAULT));
  });
  set_integer("format_version", format_version);
  set_text("quadriga_version", QUADRIGA_VERSION);
  set_text("command", command);
}

ResultFile::ResultFile(Communicator const& comm, Location const& target, InPlace) : comm_(&comm), target_(target) {
  open(true);
  step([&] { group_ = own(H5Gopen2(file_.get(), target.object.c_str(), H5P_DEFAULT)); });
}

void ResultFile::open(bool exists) {
  step([&] {
    Handle const access = detail::file_access();
    if (comm_->size() > 1) detail::check(H5Pset_fapl_mpio(access.get(), comm_->handle(), MPI_INFO_NULL));
    file_ = own(exists ? H5Fopen(path().c_str(), H5F_ACC_RDWR, access.get())
                       : H5Fcreate(path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get()));
  });
}

ResultFile::~ResultFile() {
  // Closing is collective, and this rank may be the only one that is giving up. HDF5 closes it when MPI ends.
  if (comm_->size() > 1) {
    group_.release();
    file_.release();
  }
}

void ResultFile::step(std::function<void()> const& work) {
  comm_->agree([&] {
    try {
      errno = 0;
      work();
    } catch (std::exception const& error) {
      bool const no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;  // MPI-IO does not pass this on.
      throw SystemError(
          fmt::format("{}: cannot be written: {}", target_.str(), no_room ? std::strerror(errno) : error.what()));
    }
  });
}

void ResultFile::create_dataset(std::string const& name, std::vector<Index> const& shape, Element element,
                                bool single) {
  step([&] {
    Handle const type = single && element == Element::complex128
                            ? detail::complex_type("r", "i", H5T_NATIVE_FLOAT)
                            : detail::memory_type(single && element == Element::float64 ? Element::float32 : element);
    detail::check(
        H5Dclose(detail::check(H5Dcreate2(group_.get(), name.c_str(), type.get(), detail::make_space(shape).get(),
                                          making_groups().get(), H5P_DEFAULT, H5P_DEFAULT))));
  });
}

void ResultFile::write_runs(std::string const& name, Element element, std::vector<Run> const& runs) {
  Handle type, dataset;
  step([&] {
    type = detail::memory_type(element);
    dataset = own(H5Dopen2(group_.get(), name.c_str(), H5P_DEFAULT));
  });
  step([&] {
    std::size_t const width = H5Tget_size(type.get());
    for (Run const& run : runs) {
      detail::for_each_box(dataset, run.first, run.count, [&](hid_t memory, hid_t file, Index before) {
        void const* const source = static_cast<char const*>(run.values) + before * width;
        detail::check(H5Dwrite(dataset.get(), type.get(), memory, file, H5P_DEFAULT, source));
      });
    }
  });
  step([&] { detail::check(H5Dclose(dataset.release())); });
}

void ResultFile::set_attribute(std::string const& object, std::string const& name, hid_t type,
                               std::vector<Index> const& shape, void const* values) {
  step([&] {
    Handle const attribute =
        own(H5Acreate_by_name(group_.get(), object.c_str(), name.c_str(), type, detail::make_space(shape).get(),
                              H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    detail::check(H5Awrite(attribute.get(), type, values));
  });
}

void ResultFile::set_integer(std::string const& name, Index value, std::string const& object) {
  set_attribute(object, name, H5T_NATIVE_INT64, {}, &value);
}

void ResultFile::set_integers(std::string const& name, std::vector<Index> const& values, std::string const& object) {
  set_attribute(object, name, H5T_NATIVE_INT64, {std::ssize(values)}, values.data());
}

void ResultFile::set_real(std::string const& name, double value, std::string const& object) {
  set_attribute(object, name, H5T_NATIVE_DOUBLE, {}, &value);
}

void ResultFile::set_text(std::string const& name, std::string const& value, std::string const& object) {
  // Of variable length, which h5py reads as str.
  Handle const type = own(H5Tcopy(H5T_C_S1));
  detail::check(H5Tset_size(type.get(), H5T_VARIABLE));
  detail::check(H5Tset_cset(type.get(), H5T_CSET_UTF8));
  char const* const text = value.c_str();
  set_attribute(object, name, type.get(), {}, static_cast<void const*>(&text));
}

void ResultFile::copy_from(ResultFile& source, std::string const& name, Index part, Index parts) {
  constexpr Index block_items = 1 << 20;
  Handle from, to;
  step([&] {
    from = own(H5Dopen2(source.group_.get(), name.c_str(), H5P_DEFAULT));
    to = own(H5Dopen2(group_.get(), name.c_str(), H5P_DEFAULT));
  });
  step([&] {
    Handle const type = own(H5Dget_type(from.get()));
    Index const items = detail::check(H5Sget_simple_extent_npoints(own(H5Dget_space(from.get())).get())) / parts * part;
    Index const end = even_split(items, comm_->size(), comm_->rank() + 1);
    std::vector<char> block(std::min(items, block_items) * H5Tget_size(type.get()));
    for (Index first = even_split(items, comm_->size(), comm_->rank()); first < end; first += block_items) {
      detail::for_each_box(from, first, std::min(block_items, end - first), [&](hid_t memory, hid_t file, Index) {
        detail::check(H5Dread(from.get(), type.get(), memory, file, H5P_DEFAULT, block.data()));
        detail::check(H5Dwrite(to.get(), type.get(), memory, file, H5P_DEFAULT, block.data()));
      });
    }
  });
  step([&] { detail::check(H5Dclose(to.release())); });
}

void ResultFile::flush() {
  step([&] { detail::check(H5Fflush(file_.get(), H5F_SCOPE_LOCAL)); });
  flush_to_disk(*comm_, path(), target_.file);
}

void ResultFile::commit() {
  if (checksums_) set_text("crc32", checksums_->json(*comm_));
  step([&] { detail::check(H5Gclose(group_.release())); });
  step([&] { detail::check(H5Fclose(file_.release())); });
  staged_ ? staged_->commit() : flush_to_disk(*comm_, path(), target_.file);
}

}  // namespace quadriga::io
