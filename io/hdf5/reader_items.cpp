// The part of Hdf5Object that reads a dataset's shape and items.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/io/hdf5/library.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io {

/// What NetCDF's attributes say that the stored numbers stand for.
struct detail::Packing {
  explicit Packing(Hdf5Object const& dataset)
      : scale(dataset.reals_attribute("scale_factor").value_or(std::vector{1.0}).front()),
        offset(dataset.reals_attribute("add_offset").value_or(std::vector{0.0}).front()) {
    for (char const* name : {"_FillValue", "missing_value"}) {
      for (double const blank : dataset.reals_attribute(name).value_or(std::vector<double>())) {
        // A blank may be given in another precision than the values.
        if (!std::isnan(blank)) blanks.insert(blanks.end(), {blank, static_cast<float>(blank)});
      }
    }
    constexpr double unwritten = 9.969209968386869e36;  // NetCDF's default for floats and doubles.
    if (dataset.has_attribute("DIMENSION_LIST") || dataset.has_attribute("CLASS")) blanks.push_back(unwritten);
  }

  [[nodiscard]] bool rescales() const { return scale != 1 || offset != 0; }

  template <class T>
  void unpack(std::span<T> values) const {
    if (blanks.empty() && !rescales()) return;
    for (T& value : values) {
      bool const blank = std::ranges::find(blanks, value) != blanks.end();
      value = static_cast<T>(blank ? std::nan("") : value * scale + offset);
    }
  }

  double scale, offset;
  std::vector<double> blanks;
};

namespace {

using detail::check;
using detail::Handle;
using detail::is_number;
using detail::member_name;
using detail::own;
using detail::reading;

/// Items that pass through a buffer at a time.
constexpr Index buffered_items = Index{1} << 22;

[[noreturn]] void refuse(Location const& location, std::string const& cause) {
  throw InputError(location.str() + ": " + cause);
}

[[noreturn]] void refuse_as_integer(Location const& location, std::size_t bytes) {
  refuse(location, fmt::format("holds a value that is not a whole number of at most {} bits", 8 * bytes - 1));
}

template <class Integer>
void store_whole(Location const& location, std::span<long double const> from, Integer* to) {
  for (long double const value : from) {
    if (value != std::floor(value) || std::abs(value) > std::numeric_limits<Integer>::max()) {
      refuse_as_integer(location, sizeof(Integer));
    }
    *to++ = static_cast<Integer>(value);
  }
}

/// Refuses a conversion to an integer that would change the value.
H5T_conv_ret_t refuse_loss(H5T_conv_except_t, hid_t, hid_t, void*, void*, void* lost) {
  *static_cast<bool*>(lost) = true;
  return H5T_CONV_ABORT;
}

/// Of a missing filter, HDF5 says only that it could not open the folder of its plugins.
void require_filters(Location const& location, Handle const& dataset) {
  Handle const creation = own(H5Dget_create_plist(dataset.get()));
  for (int i = check(H5Pget_nfilters(creation.get())); i-- > 0;) {
    std::array<char, 40> name{};
    H5Z_filter_t const filter =
        check(H5Pget_filter2(creation.get(), i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
    if (H5Zfilter_avail(filter) > 0) continue;
    refuse(location, fmt::format("is compressed by filter {}{}, which this HDF5 lacks; put that plugin in a folder "
                                 "on HDF5_PLUGIN_PATH, or compress the file with gzip",
                                 filter, name[0] == 0 ? "" : " " + quote(name.data())));
  }
}

/// Copies planes of `columns` x `rows` items to planes of `rows` x `columns`.
void transpose_planes(std::span<char const> from, Index rows, Index columns, Index width, char* to) {
  for (Index plane = 0; plane < std::ssize(from); plane += rows * columns * width) {
    for (Index row = 0; row < rows; ++row) {
      for (Index column = 0; column < columns; ++column) {
        to = std::copy_n(&from[plane + (column * rows + row) * width], width, to);
      }
    }
  }
}

void swap_last_two(std::vector<Index>& axes) { std::swap(axes.back(), axes[axes.size() - 2]); }

}  // namespace

std::vector<Index> Hdf5Object::shape() const {
  // MATLAB stores the extents of an empty array in the place of its items.
  if (has_attribute("MATLAB_empty")) return {0, 0};
  std::vector<Index> shape = reading(location_, [&] { return detail::shape_of(own(H5Dget_space(handle_.get()))); });
  if (transposed_) swap_last_two(shape);
  return shape;
}

Index Hdf5Object::size() const {
  Index items = 1;
  for (Index const extent : shape()) {
    if (extent < 0 || __builtin_mul_overflow(items, extent, &items)) refuse(location_, "has more than 2^63 items");
  }
  return items;
}

bool Hdf5Object::is_complex() const {
  return reading(location_, [&] {
    Handle const type = own(H5Dget_type(handle_.get()));
    if (H5Tget_class(type.get()) != H5T_COMPOUND || H5Tget_nmembers(type.get()) != 2) return false;
    H5T_class_t const first = H5Tget_member_class(type.get(), 0), second = H5Tget_member_class(type.get(), 1);
    return first == second && (first == H5T_FLOAT || (first == H5T_INTEGER && is_from_matlab()));
  });
}

bool Hdf5Object::is_from_matlab() const { return has_attribute("MATLAB_class"); }

Hdf5Object Hdf5Object::transposed() const {
  Hdf5Object other(location_);
  other.transposed_ = !transposed_ && shape().size() >= 2;
  return other;
}

void Hdf5Object::require_items(Index first, Index count, std::size_t bytes_each) const {
  if (count > size() - first) {
    refuse(location_, fmt::format("has {} items, where {} are needed", size(), first + count));
  }
  if (count > buffered_items && bytes_each > 0) {
    quadriga::detail::MemoryShare().require({.host = static_cast<double>(count) * static_cast<double>(bytes_each)},
                                            fmt::format("{}: reading {} items", location_.str(), count));
  }
}

void Hdf5Object::read_items(Index first, Index count, Element element, void* values) const {
  require_items(first, count, 0);
  reading(location_, [&] {
    Handle const stored = own(H5Dget_type(handle_.get()));
    H5T_class_t const kind = H5Tget_class(stored.get());
    if (element == Element::complex128) {
      if (!is_complex()) refuse(location_, "does not hold complex numbers, which are the compound {r, i}");
      std::string real = member_name(stored, 0), imaginary = member_name(stored, 1);
      if (real.starts_with('i') || real.starts_with('I')) std::swap(real, imaginary);
      return read_stored(first, count, detail::complex_type(real.c_str(), imaginary.c_str()), values);
    }
    if (!packing_) {
      if (is_complex()) refuse(location_, "holds complex numbers, where real ones are needed");
      if (!is_number(kind) || text_attribute("MATLAB_class") == "char" || has_attribute("MATLAB_object_decode")) {
        refuse(location_, "does not hold numbers");
      }
      packing_ = std::make_shared<detail::Packing>(*this);
    }
    bool const wants_integers = element == Element::int32 || element == Element::int64;
    if (!wants_integers || (kind != H5T_FLOAT && !packing_->rescales())) {
      read_stored(first, count, detail::memory_type(element), values);
      if (element == Element::float32) packing_->unpack(std::span(static_cast<float*>(values), count));
      if (element == Element::float64) packing_->unpack(std::span(static_cast<double*>(values), count));
      return;
    }
    // Whether HDF5 reports a fraction or a NaN that it drops depends on the byte order, so they are sought here.
    for (Index done = 0; done < count; done += buffered_items) {
      std::vector<long double> reals(std::min(buffered_items, count - done));
      read_stored(first + done, std::ssize(reals), own(H5Tcopy(H5T_NATIVE_LDOUBLE)), reals.data());
      packing_->unpack(std::span(reals));
      if (element == Element::int32) store_whole(location_, reals, static_cast<std::int32_t*>(values) + done);
      if (element == Element::int64) store_whole(location_, reals, static_cast<std::int64_t*>(values) + done);
    }
  });
}

std::vector<std::byte> Hdf5Object::read_bytes(Index first, Index count) const {
  return reading(location_, [&] {
    Handle const type = own(H5Dget_type(handle_.get()));
    if (!is_number(H5Tget_class(type.get())) && !is_complex()) refuse(location_, "does not hold numbers");
    std::size_t const width = H5Tget_size(type.get());
    require_items(first, count, width);
    std::vector<std::byte> bytes(count * width);
    read_stored(first, count, type, bytes.data());
    return bytes;
  });
}

void Hdf5Object::read_stored(Index first, Index count, Handle const& type, void* values) const {
  bool lost = false;
  Handle const transfer = own(H5Pcreate(H5P_DATASET_XFER));
  if (H5Tget_class(type.get()) == H5T_INTEGER) check(H5Pset_type_conv_cb(transfer.get(), refuse_loss, &lost));
  auto const width = static_cast<Index>(H5Tget_size(type.get()));
  auto const read_box = [&](hid_t memory, hid_t file, void* target) {
    if (H5Dread(handle_.get(), type.get(), memory, file, transfer.get(), target) >= 0) return;
    detail::Hdf5Error const cause;
    if (lost) refuse_as_integer(location_, width);
    require_filters(location_, handle_);
    refuse(location_, std::string("cannot be read as HDF5: ") + cause.what());
  };
  auto const place = [&](Index before) { return static_cast<char*>(values) + before * width; };
  if (!transposed_) {
    return detail::for_each_box(handle_, first, count,
                                [&](hid_t memory, hid_t file, Index before) { read_box(memory, file, place(before)); });
  }
  Handle const space = own(H5Dget_space(handle_.get()));
  detail::for_each_box(shape(), first, count, buffered_items, [&](detail::Box box) {
    Index const columns = box.extents.back(), rows = box.extents[box.extents.size() - 2];
    swap_last_two(box.start);
    swap_last_two(box.extents);
    detail::select(space, box);
    std::vector<char> buffer(check(H5Sget_select_npoints(space.get())) * width);
    read_box(detail::make_space(box.extents).get(), space.get(), buffer.data());
    transpose_planes(buffer, rows, columns, width, place(box.before));
  });
}

}  // namespace quadriga::io
