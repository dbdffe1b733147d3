#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "quadriga/core/runtime/index.hpp"

namespace quadriga::app {

/// What a run reports: a JSON object whose keys keep the order in which they were first set.
class Summary {
 public:
  Summary();
  Summary(Summary&&) noexcept;
  Summary& operator=(Summary&&) noexcept;
  ~Summary();

  Summary& set(std::string const& key, bool value);
  Summary& set(std::string const& key, double value);  ///< null if not finite.
  Summary& set(std::string const& key, std::string const& value);
  Summary& set(std::string const& key, char const* value) { return set(key, std::string(value)); }
  Summary& set(std::string const& key, std::vector<Index> const& values);
  Summary& set(std::string const& key, std::vector<double> const& values);
  Summary& set(std::string const& key, std::vector<std::string> const& values);
  Summary& set(std::string const& key, Summary const& object);
  Summary& set(std::string const& key, std::vector<Summary> const& objects);
  /// A list that may be very long, of objects that are made only as they are printed.
  Summary& set(std::string const& key, Index count, std::function<Summary(Index)> object);
  Summary& set(std::string const& key, Index value);
  Summary& set(std::string const& key, int value) { return set(key, Index{value}); }

  /// Sets all keys of `other`.
  Summary& append(Summary const& other);

  /// With the long lists in full, and the numbers that are not finite as they are.
  [[nodiscard]] nlohmann::ordered_json object() const;

  /// One line of JSON.
  [[nodiscard]] std::string json() const;

  /// The same, a small part at a time.
  void print_json(std::function<void(std::string const&)> const& print) const;

  /// Names a key that has another value in the JSON object `other`, with both values, if there is one.
  [[nodiscard]] std::optional<std::string> difference_from(std::string const& other) const;

  /// A line for each key, for people. Long lists are shortened.
  [[nodiscard]] std::string text() const;

 private:
  template <class Value>
  Summary& store(std::string const& key, Value const& value);

  std::unique_ptr<nlohmann::ordered_json> object_;  ///< Of a long list it has only the length.
  std::map<std::string, std::function<Summary(Index)>> long_lists_;
};

}  // namespace quadriga::app
