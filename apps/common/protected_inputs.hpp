#pragma once

#include <string>
#include <vector>

#include "apps/common/common_options.hpp"
#include "apps/common/program.hpp"
#include "quadriga/io/files/location.hpp"

namespace quadriga::app {

/// Whether `inner` is `outer` or lies in it, by whatever names they are given. Neither need exist.
[[nodiscard]] bool lies_in(io::Location const& inner, io::Location const& outer);

/// All that a run reads, which no option allows it to write over. Nothing here communicates.
class ProtectedInputs {
 public:
  ProtectedInputs(Command const& command, CommonOptions const& options);

  /// Throws InputError if writing `output` would replace an input or go inside one. The run's own result may replace
  /// an earlier one that it only starts from.
  void check(std::string const& output, bool is_own_result) const;

 private:
  struct Input {
    std::string name;
    io::Location place;  ///< Where the name, or a link in what it names, leads.
    bool is_start;
  };

  void add(std::string const& name, bool is_start);

  std::vector<Input> inputs_;
};

}  // namespace quadriga::app
