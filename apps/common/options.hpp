#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "quadriga/core/runtime/error.hpp"
#include "quadriga/core/runtime/index.hpp"

namespace quadriga::app {

/// The values that a number may take, both ends included.
template <class T>
struct Limits {
  T least = std::numeric_limits<T>::lowest();
  T most = std::numeric_limits<T>::max();
};

/// Strict conversions of an option's text, or of a part of it. They throw InputError; "1e6" is a whole number.
[[nodiscard]] Index to_integer(std::string const& text, Limits<Index> limits = {});
[[nodiscard]] double to_real(std::string const& text, Limits<double> limits = {});
/// A time: seconds, a number with s, m, h or d, or as Slurm has it, M:S, H:M:S or D-H:M:S.
[[nodiscard]] double to_seconds(std::string const& text);
[[nodiscard]] std::vector<std::string> split(std::string const& text, char separator);

/// The words that an option takes, and what each means.
template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

/// The word for `value`, or nothing if it has none.
template <class T>
[[nodiscard]] std::string word_for(Choices<T> const& choices, std::type_identity_t<T> const& value) {
  for (auto const& [word, meaning] : choices) {
    if (meaning == value) return word;
  }
  return {};
}

/// The options of one command, which the command line and an input deck both set.
/// Names are written "--lmax" or "-o,--output". A variable's value at this point is the default that --help shows.
class Options {
 public:
  /// Takes an option's text. The option's name is put before the message of an InputError.
  using Setter = std::function<void(std::string const&)>;

  enum class Kind { value, repeated, flag, required, optional };

  struct Option {
    Kind kind;
    std::string name, type, help, default_text;
    Setter set;
  };

  /// A positional argument, named in lower case. It is also a key of the deck.
  void required(std::string name, std::string& value, std::string help);
  void optional(std::string name, std::string& value, std::string help);

  void flag(std::string const& name, bool& value, std::string const& help);
  void text(std::string name, std::string type, std::string& value, std::string help);
  void integer(std::string name, Index& value, Limits<Index> limits, std::string help);
  void integer(std::string name, std::optional<Index>& value, Limits<Index> limits, std::string help);
  void real(std::string name, double& value, Limits<double> limits, std::string help);
  void real(std::string name, std::optional<double>& value, Limits<double> limits, std::string help);

  /// An option with its own syntax. A deck's array reaches `set` joined by commas.
  void custom(std::string name, std::string type, Setter set, std::string help, std::string default_text = {});

  /// The same, where `set` gets each of the values that the command line gives it, and not only the last.
  void repeated(std::string name, std::string type, Setter set, std::string help);

  /// One of a few words, in any letter case. T may be a std::optional.
  template <class T>
  void choice(std::string const& name, T& value, std::type_identity_t<Choices<T>> const& choices,
              std::string const& help) {
    std::vector<std::string> words;
    for (auto const& choice : choices) words.push_back(choice.first);
    auto const choose = [&value, choices](std::size_t which) { value = choices[which].second; };
    word_choice(name, words, choose, help, word_for(choices, value));
  }

  [[nodiscard]] std::vector<Option> const& list() const { return list_; }

 private:
  void word_choice(std::string name, std::vector<std::string> const& words,
                   std::function<void(std::size_t)> const& choose, std::string help, std::string default_text);

  std::vector<Option> list_;
};

}  // namespace quadriga::app
