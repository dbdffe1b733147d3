#include "quadriga/io/hdf5/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "quadriga/io/hdf5/library.hpp"

namespace quadriga::io {
namespace {

using detail::check;
using detail::Handle;
using detail::own;

/// Runs `work`, and blames the file for any failure of the library.
template <class Work>
auto reading(Location const& location, Work const& work) {
  try {
    return work();
  } catch (detail::Hdf5Error const& error) {
    throw InputError(fmt::format("{}: cannot be read as HDF5: {}", location.str(), error.what()));
  }
}

/// The names below `group`, a few levels deep, for a message.
std::string describe_contents(Handle const& group) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  auto const note = [](hid_t, char const* name, H5L_info_t const*, void* found) -> herr_t {
    auto& list = *static_cast<std::vector<std::string>*>(found);
    list.emplace_back(list.size() < most ? name : "...");
    return list.size() > most ? 1 : 0;
  };
  check(H5Lvisit(group.get(), H5_INDEX_NAME, H5_ITER_INC, note, &names));
  return names.empty() ? "nothing" : fmt::format("{}", fmt::join(names, ", "));
}

bool is_number(H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM; }

std::string member_name(Handle const& type, unsigned member) {
  std::unique_ptr<char, decltype(&H5free_memory)> const name(H5Tget_member_name(type.get(), member), H5free_memory);
  if (!name) throw detail::Hdf5Error();
  return name.get();
}

/// Refuses a conversion to an integer that would change the value.
H5T_conv_ret_t refuse_loss(H5T_conv_except_t, hid_t, hid_t, void*, void*, void* lost) {
  *static_cast<bool*>(lost) = true;
  return H5T_CONV_ABORT;
}

}  // namespace

bool is_hdf5(Location const& location) {
  require_readable(location.file);
  Handle const quiet = detail::file_access();
  return location.names_object() || H5Fis_hdf5(location.file.c_str()) > 0;
}

Hdf5Object::Hdf5Object(Location location) : location_(std::move(location)) {
  require_readable(location_.file);
  reading(location_, [&] {
    // The file stays open for as long as an object in it does.
    Handle const file = own(H5Fopen(location_.file.c_str(), H5F_ACC_RDONLY, detail::file_access().get()));
    hid_t const object = H5Oopen(file.get(), location_.object.c_str(), H5P_DEFAULT);
    if (object < 0) {
      throw InputError(fmt::format("{}: there is no {}; the file holds {}", location_.file.string(), location_.object,
                                   describe_contents(file)));
    }
    handle_ = Handle(object);
  });
}

bool Hdf5Object::is_dataset() const { return H5Iget_type(handle_.get()) == H5I_DATASET; }

std::vector<std::string> Hdf5Object::children() const {
  std::vector<std::string> names;
  if (is_dataset()) return names;
  auto const note = [](hid_t, char const* name, H5L_info_t const*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(name);
    return 0;
  };
  reading(location_, [&] { check(H5Literate(handle_.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names)); });
  return names;
}

bool Hdf5Object::contains(std::string const& name) const {
  return !is_dataset() && reading(location_, [&] { return detail::has_link(handle_, name); });
}

Hdf5Object Hdf5Object::dataset(std::string const& name) const {
  Hdf5Object child(location_ / name);
  if (!child.is_dataset()) throw InputError(child.location_.str() + ": is a group, where a dataset was expected");
  return child;
}

Hdf5Object Hdf5Object::find_dataset(std::string const& name) const {
  if (is_dataset()) return Hdf5Object(location_);
  std::vector<std::string> const names = children();
  if (!contains(name) && names.size() == 1) {
    if (Hdf5Object only(location_ / names.front()); only.is_dataset()) return only;
  }
  return dataset(name);
}

std::optional<Handle> Hdf5Object::attribute(std::string const& name) const {
  if (check(H5Aexists(handle_.get(), name.c_str())) == 0) return std::nullopt;
  return own(H5Aopen(handle_.get(), name.c_str(), H5P_DEFAULT));
}

std::optional<std::vector<Index>> Hdf5Object::integers_attribute(std::string const& name) const {
  return reading(location_, [&]() -> std::optional<std::vector<Index>> {
    auto const found = attribute(name);
    if (!found) return std::nullopt;
    std::vector<long double> values(check(H5Sget_simple_extent_npoints(own(H5Aget_space(found->get())).get())));
    bool const numeric = is_number(H5Tget_class(own(H5Aget_type(found->get())).get()));
    if (numeric && !values.empty()) check(H5Aread(found->get(), H5T_NATIVE_LDOUBLE, values.data()));
    auto const whole = [](long double value) { return value == std::floor(value) && std::abs(value) < 0x1p63L; };
    if (!numeric || !std::ranges::all_of(values, whole)) {
      throw InputError(fmt::format("{}: the attribute {} does not hold whole numbers", location_.str(), name));
    }
    return std::vector<Index>(values.begin(), values.end());
  });
}

std::optional<Index> Hdf5Object::integer_attribute(std::string const& name) const {
  auto const values = integers_attribute(name);
  if (!values) return std::nullopt;
  if (values->size() != 1) {
    throw InputError(fmt::format("{}: the attribute {} has {} values, not one", location_.str(), name, values->size()));
  }
  return values->front();
}

std::optional<std::vector<double>> Hdf5Object::reals_attribute(std::string const& name) const {
  return reading(location_, [&]() -> std::optional<std::vector<double>> {
    auto const found = attribute(name);
    if (!found) return std::nullopt;
    std::vector<double> values(check(H5Sget_simple_extent_npoints(own(H5Aget_space(found->get())).get())));
    if (values.empty() || !is_number(H5Tget_class(own(H5Aget_type(found->get())).get()))) {
      throw InputError(fmt::format("{}: the attribute {} does not hold numbers", location_.str(), name));
    }
    check(H5Aread(found->get(), H5T_NATIVE_DOUBLE, values.data()));
    return values;
  });
}

std::optional<std::string> Hdf5Object::text_attribute(std::string const& name) const {
  return reading(location_, [&]() -> std::optional<std::string> {
    auto const found = attribute(name);
    if (!found) return std::nullopt;
    Handle const type = own(H5Aget_type(found->get()));
    if (H5Tget_class(type.get()) != H5T_STRING ||
        H5Sget_simple_extent_npoints(own(H5Aget_space(found->get())).get()) != 1) {
      throw InputError(fmt::format("{}: the attribute {} is not a string", location_.str(), name));
    }
    if (check(H5Tis_variable_str(type.get())) > 0) {
      char* text = nullptr;
      check(H5Aread(found->get(), type.get(), static_cast<void*>(&text)));
      std::unique_ptr<char, decltype(&H5free_memory)> const owner(text, H5free_memory);
      return text != nullptr ? text : "";
    }
    std::string text(H5Tget_size(type.get()), '\0');
    check(H5Aread(found->get(), type.get(), text.data()));
    text.resize(std::min(text.size(), text.find('\0')));
    text.resize(text.find_last_not_of(' ') + 1);  // Fortran pads with blanks.
    return text;
  });
}

std::vector<Index> Hdf5Object::shape() const {
  return reading(location_, [&] { return detail::shape_of(own(H5Dget_space(handle_.get()))); });
}

Index Hdf5Object::size() const {
  Index items = 1;
  for (Index const extent : shape()) {
    if (extent < 0 || __builtin_mul_overflow(items, extent, &items)) {
      throw InputError(location_.str() + ": has more than 2^63 items");
    }
  }
  return items;
}

bool Hdf5Object::is_complex() const {
  return reading(location_, [&] {
    Handle const type = own(H5Dget_type(handle_.get()));
    return H5Tget_class(type.get()) == H5T_COMPOUND && H5Tget_nmembers(type.get()) == 2 &&
           H5Tget_member_class(type.get(), 0) == H5T_FLOAT && H5Tget_member_class(type.get(), 1) == H5T_FLOAT;
  });
}

void Hdf5Object::read_items(Index first, Index count, Element element, void* values) const {
  auto const fail = [&](std::string const& cause) { throw InputError(location_.str() + ": " + cause); };
  if (first + count > size()) fail(fmt::format("has {} items, where {} are needed", size(), first + count));
  reading(location_, [&] {
    Handle const stored = own(H5Dget_type(handle_.get()));
    Handle type = detail::memory_type(element);
    if (element == Element::complex128) {
      if (!is_complex()) fail("does not hold complex numbers, which are the compound {r, i}");
      std::string real = member_name(stored, 0), imaginary = member_name(stored, 1);
      if (real.starts_with('i') || real.starts_with('I')) std::swap(real, imaginary);
      type = detail::complex_type(real.c_str(), imaginary.c_str());
    } else if (!is_number(H5Tget_class(stored.get()))) {
      fail(is_complex() ? "holds complex numbers, where real ones are needed" : "does not hold numbers");
    }
    bool lost = false;
    Handle const transfer = own(H5Pcreate(H5P_DATASET_XFER));
    if (H5Tget_class(type.get()) == H5T_INTEGER) check(H5Pset_type_conv_cb(transfer.get(), refuse_loss, &lost));
    std::size_t const width = H5Tget_size(type.get());
    detail::for_each_box(handle_, first, count, [&](hid_t memory, hid_t file, Index before) {
      void* const target = static_cast<char*>(values) + before * width;
      herr_t const status = H5Dread(handle_.get(), type.get(), memory, file, transfer.get(), target);
      if (lost) fail(fmt::format("holds a value that is not a whole number of at most {} bits", 8 * width - 1));
      check(status);
    });
  });
}

}  // namespace quadriga::io
