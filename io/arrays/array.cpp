#include "quadriga/io/arrays/array.hpp"

#include <fmt/format.h>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/memory.hpp"

namespace quadriga::io {
namespace {

class DatasetSource final : public Array::Source {
 public:
  explicit DatasetSource(Hdf5Object dataset) : dataset_(std::move(dataset)) {}

  [[nodiscard]] Index size() const override { return dataset_.size(); }
  [[nodiscard]] bool is_complex() const override { return dataset_.is_complex(); }
  [[nodiscard]] bool fits_int32() const override { return dataset_.fits_int32(); }
  [[nodiscard]] Index items_at_a_time() const override { return dataset_.items_at_a_time(); }

  void read(Index first, Index count, Element element, void* values) const override {
    visit_elements(element, values, [&](auto* typed) { dataset_.read(first, std::span(typed, count)); });
  }

 private:
  Hdf5Object dataset_;
};

}  // namespace

Array::Array(Hdf5Object dataset)
    : location_(dataset.location()), source_(std::make_shared<DatasetSource>(std::move(dataset))) {}

void Array::fail(std::string const& cause) const { throw InputError(location_.str() + ": " + cause); }

void Array::require_items(Index first, Index count) const {
  if (first >= 0 && count >= 0 && first <= size() - count) return;
  fail(fmt::format("has {} items, but {} are needed from item {} on", size(), count, first));
}

void Array::require_room(Index count, std::size_t bytes_each) const {
  if (count <= Index{1} << 22) return;  // Asking the system would take longer than reading so few.
  MemoryShare().require({.host = static_cast<double>(count) * static_cast<double>(bytes_each)},
                        fmt::format("{}: reading {} items", location_.str(), count));
}

}  // namespace quadriga::io
