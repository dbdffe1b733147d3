#include "quadriga/io/hdf5/packing.hpp"

#include <array>
#include <utility>

#include "quadriga/io/hdf5/library.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/text/fields.hpp"

namespace quadriga::io::detail {
namespace {

H5T_class_t class_of_attribute(Handle const& object, char const* name) {
  return H5Tget_class(own(H5Aget_type(own(H5Aopen(object.get(), name, H5P_DEFAULT)).get())).get());
}

bool says_unsigned(Hdf5Object const& dataset, Handle const& handle) {
  if (!dataset.has_attribute("_Unsigned")) return false;
  if (class_of_attribute(handle, "_Unsigned") != H5T_STRING) return dataset.integer_attribute("_Unsigned") != 0;
  return lower_case(dataset.text_attribute("_Unsigned").value_or("")) == "true";
}

/// What HDF5 gives for items that were never written, or 0.
double fill_property(Handle const& dataset) {
  double fill = 0;
  Handle const creation = own(H5Dget_create_plist(dataset.get()));
  return H5Pget_fill_value(creation.get(), H5T_NATIVE_DOUBLE, &fill) >= 0 ? fill : 0;
}

}  // namespace

Packing::Packing(Hdf5Object const& dataset, Handle const& handle)
    : scale_(dataset.reals_attribute("scale_factor").value_or(std::vector{1.0}).front()),
      offset_(dataset.reals_attribute("add_offset").value_or(std::vector{0.0}).front()) {
  Handle const type = own(H5Dget_type(handle.get()));
  bool const holds_integers = H5Tget_class(type.get()) == H5T_INTEGER;
  if (holds_integers && H5Tget_sign(type.get()) == H5T_SGN_2 && says_unsigned(dataset, handle)) {
    wrap_ = std::ldexp(1.0, 8 * static_cast<int>(H5Tget_size(type.get())));
  }
  find_blanks(dataset, handle);
  find_valid_range(dataset, handle, holds_integers);
}

void Packing::find_blanks(Hdf5Object const& dataset, Handle const& handle) {
  for (char const* name : {"_FillValue", "missing_value"}) {
    for (double const given : dataset.reals_attribute(name).value_or(std::vector<double>())) {
      // A blank may be given in another precision than the values.
      double const blank = unwrapped(given);
      if (!std::isnan(blank)) blanks_.insert(blanks_.end(), {blank, static_cast<float>(blank)});
    }
  }
  if (!dataset.has_attribute("DIMENSION_LIST") && !dataset.has_attribute("CLASS")) return;
  // NetCDF's defaults: for floats and doubles, and for integers of 16 and 32 bits.
  blanks_.push_back(9.969209968386869e36);
  constexpr std::array integer_fills{-32767.0, 65535.0, -2147483647.0, 4294967295.0};
  double const fill = fill_property(handle);
  if (wrap_ == 0 && std::ranges::find(integer_fills, fill) != integer_fills.end()) blanks_.push_back(fill);
}

void Packing::find_valid_range(Hdf5Object const& dataset, Handle const& handle, bool holds_integers) {
  auto const limit = [&](char const* name, double given, bool is_upper) {
    // CF has the limits of packed integers as they are stored. Reals, as NCEP writes them, are of the unpacked values.
    bool const unpacked =
        holds_integers && (scale_ != 1 || offset_ != 0) && class_of_attribute(handle, name) == H5T_FLOAT;
    double const stored = unpacked ? std::round((given - offset_) / scale_) : unwrapped(given);
    double const as_float = holds_integers ? stored : static_cast<float>(stored);
    if (is_upper != (unpacked && scale_ < 0)) {
      most_ = std::max(stored, as_float);
    } else {
      least_ = std::min(stored, as_float);
    }
  };
  if (auto const range = dataset.reals_attribute("valid_range")) {
    if (range->size() != 2) {
      throw InputError(dataset.location().str() + ": the attribute valid_range does not hold two numbers");
    }
    limit("valid_range", range->front(), false);
    limit("valid_range", range->back(), true);
    if (least_ > most_) std::swap(least_, most_);
    return;
  }
  if (auto const least = dataset.reals_attribute("valid_min")) limit("valid_min", least->front(), false);
  if (auto const most = dataset.reals_attribute("valid_max")) limit("valid_max", most->front(), true);
}

}  // namespace quadriga::io::detail
