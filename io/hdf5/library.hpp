// What the reader and the writer both need of the HDF5 library.
#pragma once

#include <hdf5.h>

#include <functional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"
#include "quadriga/io/files/location.hpp"
#include "quadriga/io/hdf5/element.hpp"
#include "quadriga/io/hdf5/handle.hpp"

namespace quadriga::io::detail {

/// A call to HDF5 failed. The message is the library's innermost cause, and the caller adds the place.
class Hdf5Error : public SystemError {
 public:
  Hdf5Error();
};

template <class Status>
Status check(Status status) {
  if (status < 0) throw Hdf5Error();
  return status;
}

inline Handle own(hid_t id) { return Handle(check(id)); }

/// Runs `work`, and blames the file for any failure of the library.
template <class Work>
auto reading(Location const& location, Work const& work) {
  try {
    return work();
  } catch (Hdf5Error const& error) {
    throw InputError(location.str() + ": cannot be read as HDF5: " + error.what());
  }
}

inline bool is_number(H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM; }

/// Properties for opening a file. From here on, HDF5 leaves the printing of its errors to us.
[[nodiscard]] Handle file_access();

/// Suits `access` to passing once over very many objects, where a small cache of metadata is searched faster.
void shrink_metadata_cache(Handle const& access);

[[nodiscard]] Handle memory_type(Element element);
[[nodiscard]] Handle complex_type(char const* real_name, char const* imaginary_name, hid_t part = H5T_NATIVE_DOUBLE);

[[nodiscard]] std::string member_name(Handle const& compound, unsigned member);

/// An empty shape is a scalar.
[[nodiscard]] Handle make_space(std::vector<Index> const& shape);
[[nodiscard]] std::vector<Index> shape_of(Handle const& space);

/// Whether `path` leads from `group` to a link. A dataset on the way is an Hdf5Error.
[[nodiscard]] bool has_link(Handle const& group, std::string const& path);

/// A group or dataset, for reading.
[[nodiscard]] Handle open_object(Location const& location);

/// Gives `visit` the relative path of each link below `group`, for as long as it returns true. It must not throw.
void visit_links(Handle const& group, std::function<bool(char const*)> visit);

[[nodiscard]] std::vector<std::string> attribute_names(Handle const& object);

/// MPI-IO counts in `int`, so no more items than this are transferred at a time.
inline constexpr Index largest_box = Index{1} << 26;

/// A block of an array, as a run of items in C order.
struct Box {
  std::vector<Index> start, extents;
  Index before;  ///< The items of the run that come before it.
};

/// Covers items [first, first + count) of an array, counted in C order, with a few boxes of at most `most` items.
void for_each_box(std::vector<Index> const& shape, Index first, Index count, Index most,
                  std::function<void(Box const&)> const& use);

void select(Handle const& space, Box const& box);

/// The same for a dataset. For each box it calls `transfer(memory_space, file_space, items_before_it)`.
void for_each_box(Handle const& dataset, Index first, Index count,
                  std::function<void(hid_t, hid_t, Index)> const& transfer);

}  // namespace quadriga::io::detail
