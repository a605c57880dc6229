// The options of passes. A pass declares each once, and reads it as a value of its type:
//
//   enum class Scope : uint8_t { arithmetic, weights };
//   constexpr Option<Scope> scope{{.name = "scope", .choices = "arithmetic,weights", ...}};
//   if (context.options[scope] == Scope::weights) ...
//
// The command line's help, recipes and the window's controls are all made from the declarations.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tare {

struct PassOption {
  enum class Kind : uint8_t {
    integer,
    real,
    choice,
    text,       ///< Which the pass parses itself.
    names,      ///< Of weights and nodes that the pass keeps: globs, separated by commas.
    operators,  ///< The same for operators.
  };

  /// Makes an option count only while another of its pass has one choice, as `threshold` does only
  /// with `mode=threshold`.
  struct Condition {
    std::string_view option;
    std::string_view choice;
  };

  std::string_view name;
  std::string_view summary;
  Kind kind = Kind::names;
  /// As a user would write it.
  std::string_view default_value;
  /// For a choice, the values separated by commas.
  std::string_view choices;
  /// For a number, its range.
  double least = 0;
  double most = 0;
  Condition only_with;

  bool is_list() const { return kind == Kind::names || kind == Kind::operators; }
};

using Names = std::vector<std::string>;

/// `T` is int64_t, double, std::string, Names, or an enum whose values are in the order of the
/// choices.
template <typename T>
struct Option : PassOption {
  constexpr explicit Option(PassOption declared) : PassOption(declared) {
    if (!choices.empty()) {
      kind = Kind::choice;
    } else if (std::is_arithmetic_v<T>) {
      kind = std::is_integral_v<T> ? Kind::integer : Kind::real;
    } else if (std::is_same_v<T, std::string>) {
      kind = Kind::text;
    }
  }
};

/// What a user has set, as written, by "pass.option".
using OptionValues = std::map<std::string, std::string, std::less<>>;

/// The options of one pass: checked, parsed, and with defaults filled in.
class ParsedOptions {
 public:
  /// Throws a UsageError, which calls the option `key`, if the text does not fit it.
  void set(const PassOption& option, std::string_view key, const std::string& text);

  template <typename T>
  T operator[](const Option<T>& option) const {
    const Parsed& parsed = values_.at(option.name);
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(parsed.choice);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(parsed.number);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return parsed.names.at(0);
    } else {
      return parsed.names;
    }
  }

  /// Of a list that the pass may not have.
  Names names_of(PassOption::Kind kind) const;

 private:
  struct Parsed {
    PassOption::Kind kind = PassOption::Kind::names;
    size_t choice = 0;
    double number = 0;
    Names names;
  };

  std::map<std::string_view, Parsed> values_;
};

}  // namespace tare
