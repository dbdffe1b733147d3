// The state of a run as named flat arrays, whose indices do not depend on the number of ranks.
#pragma once

#include <span>
#include <string>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"

namespace quadriga::optimize {

/// Every rank is given the same names and totals in the same order, each with its own part, which may be empty.
class StateWriter {
 public:
  virtual ~StateWriter() = default;
  virtual void write(std::string const& name, Index total, Index first, std::span<double const> part) = 0;
  virtual void write(std::string const& name, Index total, Index first, std::span<Index const> part) = 0;
};

/// Every rank asks for the same names in the same order. It throws on every rank if an array is absent or too short.
class StateReader {
 public:
  virtual ~StateReader() = default;
  virtual void read(std::string const& name, Index first, std::span<double> part) = 0;
  virtual void read(std::string const& name, Index first, std::span<Index> part) = 0;

  /// Whether there is such an array. The state of an earlier release may lack a search, which then starts afresh.
  [[nodiscard]] virtual bool has(std::string const& /*name*/) const { return true; }

  /// For an array whose values cannot be right. It throws.
  virtual void refuse(std::string const& name) const {
    throw InputError("the saved " + name + " is damaged, or is that of a run with other options");
  }
};

}  // namespace quadriga::optimize
