// A run of numbers in a file of any format. Nothing here communicates: call it inside Communicator::agree.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "quadriga/io/hdf5/reader.hpp"

namespace quadriga::io {

/// The items of an array in the order in which they are stored. Every fault is an InputError that names the array.
class Array {
 public:
  /// What a format supplies.
  class Source {
   public:
    virtual ~Source() = default;
    [[nodiscard]] virtual Index size() const = 0;
    [[nodiscard]] virtual bool is_complex() const { return false; }

    /// Whether every item, by its type, is a std::int32_t.
    [[nodiscard]] virtual bool fits_int32() const { return false; }
    [[nodiscard]] virtual Index items_at_a_time() const { return Index{1} << 18; }

    /// The items exist, and `element` is not float32.
    virtual void read(Index first, Index count, Element element, void* values) const = 0;
  };

  Array(Location location, std::shared_ptr<Source const> source)
      : location_(std::move(location)), source_(std::move(source)) {}

  /// A dataset's items, in C order.
  Array(Hdf5Object dataset);  // NOLINT(google-explicit-constructor): a dataset is an array.

  [[nodiscard]] Location const& location() const { return location_; }
  [[nodiscard]] Index size() const { return source_->size(); }
  [[nodiscard]] bool is_complex() const { return source_->is_complex(); }
  [[nodiscard]] bool fits_int32() const { return source_->fits_int32(); }

  /// How many items to read in one call, if not all.
  [[nodiscard]] Index items_at_a_time() const { return source_->items_at_a_time(); }

  /// Reads items [first, first + values.size()). T is std::int32_t, Index, double or a complex double. A value that T
  /// cannot hold is an error. A compressed array is quickest to read from front to back.
  template <class T>
  void read(Index first, std::span<T> values) const {
    static_assert(element_of<T>() != Element::float32);
    require_items(first, std::ssize(values));
    source_->read(first, std::ssize(values), element_of<T>(), values.data());
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(Index first, Index count) const {
    require_items(first, count);
    require_room(count, sizeof(T));
    std::vector<T> values(count);
    read(first, std::span<T>(values));
    return values;
  }

  /// Throws InputError as "PLACE: cause".
  [[noreturn]] void fail(std::string const& cause) const;

 private:
  void require_items(Index first, Index count) const;
  void require_room(Index count, std::size_t bytes_each) const;

  Location location_;
  std::shared_ptr<Source const> source_;
};

/// Calls `visit` with `values` as a pointer to the type that Array::Source::read is asked for.
template <class Visit>
void visit_elements(Element element, void* values, Visit const& visit) {
  if (element == Element::int32) return visit(static_cast<std::int32_t*>(values));
  if (element == Element::int64) return visit(static_cast<Index*>(values));
  if (element == Element::float64) return visit(static_cast<double*>(values));
  visit(static_cast<std::complex<double>*>(values));
}

/// An array with axes.
struct ShapedArray {
  Array items;
  std::vector<Index> shape;
  bool fortran_order = false;  ///< The first axis runs fastest, and not the last.
};

}  // namespace quadriga::io
