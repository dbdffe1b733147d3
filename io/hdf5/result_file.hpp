#pragma once

#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "quadriga/core/runtime/communicator.hpp"
#include "quadriga/io/hdf5/checksums.hpp"
#include "quadriga/io/hdf5/element.hpp"
#include "quadriga/io/hdf5/handle.hpp"
#include "quadriga/io/location.hpp"
#include "quadriga/io/staged_file.hpp"

namespace quadriga::io {

/// The version of the layouts in docs/files.md, stored with every result.
inline constexpr Index format_version = 1;

/// A run of a dataset's items that starts at `first`, counted in C order.
template <class T>
struct Piece {
  Index first = 0;
  std::span<T const> values;
};

/// A result that all ranks write together with parallel HDF5. It appears at commit(), whole, or not at all.
/// Where the target names a group, that group is replaced and the rest of the file is kept.
/// Every call is collective, with the same names, shapes and attribute values on each rank, and fails on all or none.
/// Names are relative to the target, and may lead through new groups, as "batch_0/layer_0/src" does.
class ResultFile {
 public:
  /// Throws InputError if a result could not be written to `target`. For use before the work starts.
  static void check(Communicator const& comm, Location const& target);

  /// `command` is stored with the result, beside the format's and the product's versions.
  ResultFile(Communicator const& comm, Location const& target, std::string const& command);

  /// Opens a committed result to overwrite items of its datasets where they lie. That changes nothing else in the file,
  /// so that it stays readable whenever the process ends.
  static constexpr struct InPlace {
  } in_place{};
  ResultFile(Communicator const& comm, Location const& target, InPlace);

  ResultFile(ResultFile const&) = delete;
  ResultFile& operator=(ResultFile const&) = delete;
  ~ResultFile();

  /// Has commit() list, for find_damage(), each dataset that is written in one call from here on.
  void keep_checksums() { checksums_.emplace(); }

  /// Writes a whole dataset, of which this rank holds any number of pieces. An empty shape is a scalar.
  template <class T>
  void write_pieces(std::string const& name, std::vector<Index> const& shape, std::vector<Piece<T>> const& pieces) {
    create<T>(name, shape);
    write_into(name, pieces);
    if (!checksums_) return;
    Index const items = std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies{});
    checksums_->add(name);
    for (auto const& [first, values] : pieces) {
      checksums_->add(name, std::as_bytes(values), (items - first - std::ssize(values)) * Index{sizeof(T)});
    }
  }

  /// Makes a dataset for write_into() to fill. With `single`, doubles are stored as floats, in complex numbers too.
  template <class T>
  void create(std::string const& name, std::vector<Index> const& shape, bool single = false) {
    create_dataset(name, shape, element_of<T>(), single);
  }

  template <class T>
  void write_into(std::string const& name, std::vector<Piece<T>> const& pieces) {
    std::vector<Run> runs;
    runs.reserve(pieces.size());
    for (auto const& piece : pieces) runs.push_back({piece.first, std::ssize(piece.values), piece.values.data()});
    write_runs(name, element_of<T>(), runs);
  }

  /// Writes a 1-D dataset: the ranks' shares, one after another.
  template <class T>
  void write_shares(std::string const& name, std::vector<T> const& share) {
    Partition const shares = comm_->partition(std::ssize(share));
    write_pieces<T>(name, {shares.total()}, {{shares.first(comm_->rank()), share}});
  }

  /// Writes a small dataset of which every rank holds the whole.
  template <class T>
  void write_whole(std::string const& name, std::vector<Index> const& shape, std::vector<T> const& values) {
    write_pieces<T>(name, shape, {{0, std::span(values).first(comm_->rank() == 0 ? values.size() : 0)}});
  }

  /// Sets an attribute of the result itself, or of `object` in it.
  void set_integer(std::string const& name, Index value, std::string const& object = ".");
  void set_integers(std::string const& name, std::vector<Index> const& values, std::string const& object = ".");
  void set_real(std::string const& name, double value, std::string const& object = ".");
  void set_text(std::string const& name, std::string const& value, std::string const& object = ".");

  /// Fills in the first `part` of `parts` equal parts of a dataset from its like in `source`, which has been flushed.
  void copy_from(ResultFile& source, std::string const& name, Index part, Index parts);

  /// Puts what has been written so far on the disk.
  void flush();

  void commit();

 private:
  struct Run {
    Index first, count;
    void const* values;
  };
  [[nodiscard]] std::filesystem::path const& path() const { return staged_ ? staged_->path() : target_.file; }
  void open(bool exists);
  void create_dataset(std::string const& name, std::vector<Index> const& shape, Element element, bool single);
  void write_runs(std::string const& name, Element element, std::vector<Run> const& runs);
  void set_attribute(std::string const& object, std::string const& name, std::int64_t type,
                     std::vector<Index> const& shape, void const* values);
  /// Runs one step on every rank, and turns a failure on any into a SystemError on all that names the target.
  void step(std::function<void()> const& work);

  Communicator const* comm_;
  Location target_;
  std::optional<StagedFile> staged_;  ///< Unless it is written in place.
  std::optional<Checksums> checksums_;
  detail::Handle file_, group_;
};

}  // namespace quadriga::io
