#include "quadriga/io/hdf5/links.hpp"

#include <optional>

#include "quadriga/io/hdf5/library.hpp"

namespace quadriga::io {
namespace {

/// What the link `name` in `group` says, unless it is an ordinary one. Throws Hdf5Error if there is no such link.
std::optional<Location> link_value(Location const& group, std::string const& name) {
  detail::Handle const holder = detail::open_object(group);
  H5L_info_t link{};
  detail::check(H5Lget_info(holder.get(), name.c_str(), &link, H5P_DEFAULT));
  if (link.type != H5L_TYPE_SOFT && link.type != H5L_TYPE_EXTERNAL) return std::nullopt;
  std::vector<char> value(link.u.val_size + 1);
  detail::check(H5Lget_val(holder.get(), name.c_str(), value.data(), link.u.val_size, H5P_DEFAULT));
  if (link.type == H5L_TYPE_SOFT) return (value[0] == '/' ? Location{group.file} : group) / value.data();
  char const *file = nullptr, *object = nullptr;
  detail::check(H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &object));
  return Location{group.file.parent_path() / file} / object;
}

Location follow_some_links(Location const& location, int& links_left) {
  Location reached{location.file};
  for (auto const& part : std::filesystem::path(location.object).relative_path()) {
    std::optional<Location> value;
    try {
      if (links_left > 0) value = link_value(reached, part);
    } catch (detail::Hdf5Error const&) {
      links_left = 0;
    }
    if (value) --links_left;
    reached = value ? follow_some_links(*value, links_left) : reached / part;
  }
  return reached;
}

}  // namespace

Location follow_links(Location const& location) {
  int links_left = 16;  // As many as HDF5 follows.
  return follow_some_links(location, links_left);
}

std::vector<Location> linked_from(Location const& group) {
  std::vector<std::string> names;
  auto const note = [](hid_t, char const* name, H5L_info_t const* link, void* found) -> herr_t {
    if (link->type != H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  try {
    detail::check(H5Literate(detail::open_object(group).get(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
  } catch (detail::Hdf5Error const&) {
    return {};
  }
  std::vector<Location> places;
  places.reserve(names.size());
  for (std::string const& name : names) places.push_back(follow_links(group / name));
  return places;
}

}  // namespace quadriga::io
