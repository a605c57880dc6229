// What a runtime or converter takes, as its data file states it. The built-in files are in
// resources/targets, and docs/target-tables.md describes their format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/type.h"

namespace tare {

/// A bit for each element type of a tensor, and one for each other kind of value.
using TypeSet = uint64_t;

/// The one bit of a type, or 0 if the type is not known.
TypeSet type_bit(ElementType element);
TypeSet type_bit(const Type& type);
/// "float32" or "sequence", for one bit.
std::string type_word(TypeSet bit);

/// What follows from a finding, from the least to the worst.
enum class Effect : uint8_t {
  none,
  note,     ///< It runs, and there is something to know.
  unknown,  ///< The table cannot tell.
  cpu,      ///< The target hands it back to the CPU.
  fails,
};

/// "note", "unknown", "cpu" or "fails".
std::string_view effect_name(Effect effect);

struct Interval {
  int64_t first = 0;
  int64_t last = INT64_MAX;

  bool has(int64_t number) const { return number >= first && number <= last; }
};

/// One way in which a target takes an operator. A node must meet all of it.
struct OperatorForm {
  Interval opsets;
  /// By position. 0, or a position past the end, allows what the target takes in general.
  std::vector<TypeSet> inputs;
  std::vector<TypeSet> outputs;
  /// Of the first input.
  Interval ranks;
  /// Positions of inputs that must be constant, all zeros, or left out.
  std::vector<int64_t> constant;
  std::vector<int64_t> zero;
  std::vector<int64_t> absent;
  int64_t most_outputs = INT64_MAX;
  /// The values that an attribute, or each of its elements, may have if it is given. As text.
  std::map<std::string, std::vector<std::string>> attributes;
  /// A limit that the keys above cannot express, as a clause that follows the operator's name.
  std::string doubt;
};

struct TargetTable {
  std::string title;
  std::string version;
  std::string source;
  /// What the table does not cover.
  std::string untold;
  /// The built-in target that runs what this one does not take, or "".
  std::string fallback;
  bool runtime_operators = false;
  /// Nodes whose inputs are all constant are computed on loading.
  bool folds = false;
  /// Whether it runs the functions that a model defines.
  bool has_functions = true;

  int64_t ir_version = INT64_MAX;
  /// By domain, with "" for the standard one.
  std::map<std::string, Interval, std::less<>> opsets;
  uint64_t model_bytes = UINT64_MAX;
  uint64_t total_bytes = UINT64_MAX;
  Effect open_dimensions = Effect::none;
  std::string open_dimensions_reason;

  TypeSet types = ~TypeSet{0};
  /// A form's lists may lack some of `types` that do run.
  bool has_partial_types = false;
  /// Types that the target turns into others.
  std::map<TypeSet, TypeSet> converts;
  /// By operator_key().
  std::map<std::string, std::vector<OperatorForm>, std::less<>> operators;
};

/// "Conv", or "com.microsoft.Gelu" outside the standard domain.
std::string operator_key(std::string_view domain, std::string_view op_type);

/// Throws an Error that names the key at fault.
TargetTable parse_target_table(std::string_view json);

}  // namespace tare
