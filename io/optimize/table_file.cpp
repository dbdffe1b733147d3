#include "quadriga/io/optimize/table_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "quadriga/io/hdf5/library.hpp"
#include "quadriga/io/hdf5/reader.hpp"
#include "quadriga/io/optimize/detail/text_table.hpp"

namespace quadriga::io {
namespace {

using detail::check;
using detail::own;

/// A dataset of records, as h5py writes a structured array.
class Records {
 public:
  explicit Records(Location const& location) : location_(location) {
    detail::reading(location_, [&] {
      detail::Handle const file = own(H5Fopen(location.file.c_str(), H5F_ACC_RDONLY, detail::file_access().get()));
      dataset_ = own(H5Dopen2(file.get(), location.object.c_str(), H5P_DEFAULT));
      type_ = own(H5Dget_type(dataset_.get()));
      for (int i = 0; H5Tget_class(type_.get()) == H5T_COMPOUND && i < H5Tget_nmembers(type_.get()); ++i) {
        names.push_back(detail::member_name(type_, i));
      }
    });
  }

  void read(std::string const& name, std::vector<double>& values) const {
    detail::reading(location_, [&] {
      H5T_class_t const kind = H5Tget_member_class(type_.get(), check(H5Tget_member_index(type_.get(), name.c_str())));
      if (kind != H5T_INTEGER && kind != H5T_FLOAT)
        throw InputError(location_.str() + ": the column " + quote(name) + " does not hold numbers");
      detail::Handle const field = own(H5Tcreate(H5T_COMPOUND, sizeof(double)));
      check(H5Tinsert(field.get(), name.c_str(), 0, H5T_NATIVE_DOUBLE));
      if (!values.empty()) check(H5Dread(dataset_.get(), field.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    });
  }

  std::vector<std::string> names;

 private:
  Location location_;
  detail::Handle dataset_, type_;
};

/// A group that holds nothing but one dataset of records stands for it.
Location find_table(Location const& location) {
  std::vector<std::string> const children = Hdf5Object(location).children();
  if (children.size() != 1) return location;
  Location const only = location / children[0];
  return Hdf5Object(only).is_dataset() && !Records(only).names.empty() ? only : location;
}

std::vector<std::string> hdf5_names(Hdf5Object const& table) {
  std::vector<std::string> names = table.is_dataset() ? Records(table.location()).names : table.children();
  if (names.empty()) {
    throw InputError(table.location().str() +
                     ": has no named columns; a table is a group with a dataset for each, or a dataset of records");
  }
  return names;
}

void require_finite(std::vector<double> const& values, std::string const& place, bool keeps_missing) {
  auto const bad = std::ranges::find_if_not(
      values, [&](double value) { return std::isfinite(value) || (keeps_missing && std::isnan(value)); });
  if (bad != values.end()) throw InputError(fmt::format("{} has {} at index {}", place, *bad, bad - values.begin()));
}

std::vector<double> held_column(std::vector<double> const& values, std::string const& place, std::size_t rows,
                                bool keeps_missing) {
  if (values.empty()) throw InputError(place + " holds no numbers");
  if (values.size() != rows)
    throw InputError(fmt::format("{} has {} values, but the others have {}", place, values.size(), rows));
  require_finite(values, place, keeps_missing);
  return values;
}

std::vector<double> hdf5_column(Hdf5Object const& table, std::string const& name, std::optional<Index> rows,
                                MemoryShare const& memory, bool keeps_missing) {
  Hdf5Object const column = table.is_dataset() ? Hdf5Object(table.location()) : table.dataset(name);
  std::string const place = fmt::format("{}: the column {}", table.location().str(), quote(name));
  std::vector<Index> const shape = column.shape();
  if (std::ranges::count_if(shape, [](Index extent) { return extent != 1; }) > 1) {
    throw InputError(fmt::format("{} is {}, not a vector", place, fmt::join(shape, " x ")));
  }
  if (rows && column.size() != *rows) {
    throw InputError(fmt::format("{} has {} values, but the others have {}", place, column.size(), *rows));
  }
  memory.require({.host = 8.0 * double(column.size())}, place);
  std::vector<double> values(column.size());
  table.is_dataset() ? Records(table.location()).read(name, values) : column.read(0, std::span(values));
  require_finite(values, place, keeps_missing);
  return values;
}

/// Returns how many rows had a NaN.
Index drop_incomplete_rows(optimize::Table& table) {
  Index const rows = table.rows();
  Index kept = 0;
  for (Index row = 0; row < rows; ++row) {
    if (std::ranges::any_of(table.columns, [&](auto const& column) { return std::isnan(column[row]); })) continue;
    for (std::vector<double>& column : table.columns) column[kept] = column[row];
    ++kept;
  }
  for (std::vector<double>& column : table.columns) column.resize(kept);
  return rows - kept;
}

}  // namespace

TableFile::TableFile(Communicator const& comm, Location location, std::vector<std::string> const& expected)
    : comm_(&comm), location_(std::move(location)) {
  comm.agree([&] {
    if (is_hdf5(location_)) {
      location_ = find_table(location_);
    } else {
      text_ = std::make_unique<detail::TextTable>(location_.file, expected);
    }
    names_ = text_ ? text_->names() : hdf5_names(Hdf5Object(location_));
  });
}

TableFile::TableFile(Communicator const& comm, std::string const& name, optimize::Table const& held)
    : comm_(&comm), location_{name}, held_(&held), names_(held.names) {}

TableFile::TableFile(TableFile&&) noexcept = default;
TableFile::~TableFile() = default;

Notes TableFile::notes() const {
  Notes notes = text_ ? text_->notes() : Notes();
  if (skipped_ > 0) {
    notes.push_back(
        fmt::format("{}: skipped {} row{} with a missing value", location_.str(), skipped_, skipped_ == 1 ? "" : "s"));
  }
  return notes;
}

optimize::Table TableFile::read(std::vector<std::string> const& wanted, Missing missing) {
  bool const skips = missing == Missing::skip;
  MemoryShare const memory(*comm_);
  return comm_->agree([&] {
    std::vector<int> numbers;
    optimize::Table table;
    for (std::string const& name : wanted) {
      int const number = optimize::Expression::find_column(names_, name);
      if (number < 0 || std::ranges::count(names_, names_[number]) > 1) {
        std::vector<std::string> shown;
        for (std::size_t i = 0; i < names_.size() && i < 20; ++i) shown.push_back(quote(names_[i]));
        throw InputError(fmt::format("{}: has {} column {}; it has {}", location_.str(),
                                     number < 0 ? "no" : "more than one", quote(name), fmt::join(shown, ", ")));
      }
      if (std::ranges::count(numbers, number) > 0) continue;
      numbers.push_back(number);
      table.names.push_back(names_[number]);
    }
    if (text_) table.columns = text_->read(numbers, memory, skips);
    for (std::size_t i = 0; i < numbers.size() && held_ != nullptr; ++i) {
      table.columns.push_back(held_column(held_->columns[numbers[i]],
                                          location_.str() + ": the column " + quote(table.names[i]),
                                          held_->columns[numbers[0]].size(), skips));
    }
    for (std::size_t i = 0; i < numbers.size() && !text_ && held_ == nullptr; ++i) {
      table.columns.push_back(hdf5_column(Hdf5Object(location_), table.names[i],
                                          i == 0 ? std::nullopt : std::optional(table.rows()), memory, skips));
    }
    if (skips) skipped_ = drop_incomplete_rows(table);
    if (table.rows() == 0)
      throw InputError(location_.str() + (skipped_ > 0 ? ": has no row without a missing value" : ": has no rows"));
    return table;
  });
}

}  // namespace quadriga::io
