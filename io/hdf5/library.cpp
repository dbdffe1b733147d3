#include "quadriga/io/hdf5/library.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>

namespace quadriga::io::detail {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "Handle keeps an hid_t");

std::string innermost_cause() {
  std::string cause = "unknown HDF5 error";
  auto const keep_first = [](unsigned depth, H5E_error2_t const* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // A failed system call comes with a long list of its arguments.
  std::string const mark = "error message = '";
  std::size_t const start = cause.find(mark);
  if (start == std::string::npos) return cause;
  cause.erase(0, start + mark.size());
  return cause.substr(0, cause.find('\''));
}

}  // namespace

Hdf5Error::Hdf5Error() : SystemError(innermost_cause()) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

Handle file_access() {
  check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
  Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  // Jobs that write to one file take turns by a lock of their own, and many cluster file systems refuse HDF5's.
  check(H5Pset_file_locking(access.get(), false, true));
  // A compressed chunk that the cache cannot hold is unpacked again for each run of items that is read from it.
  constexpr std::size_t cache_slots = 10007, cache_bytes = std::size_t{256} << 20;
  check(H5Pset_cache(access.get(), 0, cache_slots, cache_bytes, 0.75));
  return access;
}

void shrink_metadata_cache(Handle const& access) {
  H5AC_cache_config_t cache{};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  check(H5Pget_mdc_config(access.get(), &cache));
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = std::size_t{128} << 10;
  cache.incr_mode = H5C_incr__off;  // It still grows for a single entry that is larger.
  cache.decr_mode = H5C_decr__off;
  check(H5Pset_mdc_config(access.get(), &cache));
}

Handle complex_type(char const* real_name, char const* imaginary_name, hid_t part) {
  Handle type = own(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
  check(H5Tinsert(type.get(), real_name, 0, part));
  check(H5Tinsert(type.get(), imaginary_name, H5Tget_size(part), part));
  return type;
}

std::string member_name(Handle const& compound, unsigned member) {
  std::unique_ptr<char, decltype(&H5free_memory)> const name(H5Tget_member_name(compound.get(), member), H5free_memory);
  if (!name) throw Hdf5Error();
  return name.get();
}

Handle memory_type(Element element) {
  switch (element) {
    case Element::int32:
      return own(H5Tcopy(H5T_NATIVE_INT32));
    case Element::int64:
      return own(H5Tcopy(H5T_NATIVE_INT64));
    case Element::float32:
      return own(H5Tcopy(H5T_NATIVE_FLOAT));
    case Element::float64:
      return own(H5Tcopy(H5T_NATIVE_DOUBLE));
    case Element::complex128:
      break;
  }
  return complex_type("r", "i");
}

Handle make_space(std::vector<Index> const& shape) {
  if (shape.empty()) return own(H5Screate(H5S_SCALAR));
  std::vector<hsize_t> const extents(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

std::vector<Index> shape_of(Handle const& space) {
  if (H5Sget_simple_extent_type(space.get()) == H5S_NULL) return {0};
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space.get())));
  check(H5Sget_simple_extent_dims(space.get(), extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

bool has_link(Handle const& group, std::string const& path) {
  // H5Lexists fails, and does not just say no, if a group on the way is missing.
  std::string reached = ".";
  for (auto const& part : std::filesystem::path(path).relative_path()) {
    reached += "/" + part.string();
    if (check(H5Lexists(group.get(), reached.c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

Handle open_object(Location const& location) {
  Handle const access = file_access();
  shrink_metadata_cache(access);
  Handle const file = own(H5Fopen(location.file.c_str(), H5F_ACC_RDONLY, access.get()));
  return own(H5Oopen(file.get(), location.object.c_str(), H5P_DEFAULT));
}

void visit_links(Handle const& group, std::function<bool(char const*)> visit) {
  auto const call = [](hid_t, char const* path, H5L_info_t const*, void* function) -> herr_t {
    return (*static_cast<std::function<bool(char const*)>*>(function))(path) ? 0 : 1;
  };
  check(H5Lvisit(group.get(), H5_INDEX_NAME, H5_ITER_NATIVE, call, &visit));
}

std::vector<std::string> attribute_names(Handle const& object) {
  std::vector<std::string> names;
  auto const note = [](hid_t, char const* name, H5A_info_t const*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(object.get(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
  return names;
}

void for_each_box(std::vector<Index> const& shape, Index first, Index count, Index most,
                  std::function<void(Box const&)> const& use) {
  for (Index done = 0; done < count;) {
    // From the last axis outwards, take whole axes while the position is at their start and enough is left.
    Box box{std::vector<Index>(shape.size()), std::vector<Index>(shape.size(), 1), done};
    Index const left = std::min(count - done, most);
    Index position = first + done, items = 1;
    bool whole_so_far = true;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      box.start[axis] = position % shape[axis];
      position /= shape[axis];
      if (whole_so_far) box.extents[axis] = std::clamp<Index>(left / items, 1, shape[axis] - box.start[axis]);
      items *= box.extents[axis];
      whole_so_far = whole_so_far && box.extents[axis] == shape[axis];
    }
    use(box);
    done += items;
  }
}

void select(Handle const& space, Box const& box) {
  std::vector<hsize_t> const start(box.start.begin(), box.start.end()), extents(box.extents.begin(), box.extents.end());
  check(H5Sselect_hyperslab(space.get(), H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
}

void for_each_box(Handle const& dataset, Index first, Index count,
                  std::function<void(hid_t, hid_t, Index)> const& transfer) {
  Handle const space = own(H5Dget_space(dataset.get()));
  std::vector<Index> const shape = shape_of(space);
  if (shape.empty()) {
    if (count > 0) transfer(H5S_ALL, H5S_ALL, 0);
    return;
  }
  for_each_box(shape, first, count, largest_box, [&](Box const& box) {
    select(space, box);
    transfer(make_space(box.extents).get(), space.get(), box.before);
  });
}

}  // namespace quadriga::io::detail
