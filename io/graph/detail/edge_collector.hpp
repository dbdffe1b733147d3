#pragma once

#include <span>
#include <string>

#include "quadriga/core/graph/storage/build.hpp"
#include "quadriga/core/runtime/memory.hpp"
#include "quadriga/core/sparse/entry.hpp"

namespace quadriga::io::detail {

/// Puts one rank's entries on its device as they are parsed, so that the host never holds them all.
class EdgeCollector {
 public:
  /// `first_end` is taken off every row and column. `name` is for messages. Collective.
  EdgeCollector(Context const& context, std::string name, Index first_end);

  /// If the entries no longer fit, makes room for `expected`, or throws InputError. Does not communicate.
  void add(std::span<sparse::Entry const> run, bool weighted, Index expected);

  [[nodiscard]] graph::EdgeList finish(bool weighted) const;

 private:
  void make_room(Index count, bool weighted);

  Context const* context_;
  MemoryShare memory_;
  std::string name_;
  Index first_end_, count_ = 0;
  Vector<Index> ends_;
  Vector<double> weights_;
  Vector<sparse::Entry> staged_;
};

}  // namespace quadriga::io::detail
