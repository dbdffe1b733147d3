#pragma once

#include <string>
#include <utility>
#include <vector>

#include "quadriga/core/optimize/state.hpp"

namespace quadriga::optimize::detail {

/// Saves or restores, so that one function lists a state for both. N is double or Index. Collective.
class Transfer {
 public:
  Transfer(StateWriter& writer, int rank) : writer_(&writer), rank_(rank) {}
  explicit Transfer(StateReader& reader) : reader_(&reader) {}

  [[nodiscard]] bool restores() const { return reader_ != nullptr; }

  /// Whether it restores, and finds no such array.
  [[nodiscard]] bool lacks(std::string const& name) const { return restores() && !reader_->has(prefix_ + name); }

  /// The same, with `prefix` before each name.
  [[nodiscard]] Transfer under(std::string const& prefix) const {
    Transfer inner = *this;
    inner.prefix_ += prefix + "/";
    return inner;
  }

  /// This rank's part of an array that is split over the ranks.
  template <class N>
  void part(std::string const& name, Index total, Index first, std::vector<N>& values) const {
    if (restores()) return reader_->read(prefix_ + name, first, std::span<N>(values));
    writer_->write(prefix_ + name, total, first, std::span<N const>(values));
  }

  /// An array of which every rank has the whole.
  template <class N>
  void whole(std::string const& name, std::vector<N>& values) const {
    if (restores()) return part(name, std::ssize(values), 0, values);
    writer_->write(prefix_ + name, std::ssize(values), 0,
                   std::span<N const>(values).first(rank_ == 0 ? values.size() : 0));
  }

  /// Integers and enumerations that every rank has.
  template <class... Counts>
  void counts(std::string const& name, Counts&... counts) const {
    std::vector<Index> values{static_cast<Index>(counts)...};
    whole(name, values);
    std::size_t next = 0;
    ((counts = static_cast<Counts>(values[next++])), ...);
  }

  /// Throws, for a restored array whose values cannot be right.
  void refuse(std::string const& name) const { reader_->refuse(prefix_ + name); }

 private:
  StateWriter* writer_ = nullptr;
  StateReader* reader_ = nullptr;
  int rank_ = 0;
  std::string prefix_;
};

}  // namespace quadriga::optimize::detail
