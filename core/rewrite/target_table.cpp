#include "core/rewrite/target_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <sstream>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/json_input.h"
#include "core/ir/model.h"

namespace tare {
namespace {

/// These take the highest bits, in this order.
constexpr std::array<std::pair<Type::Kind, std::string_view>, 4> container_words{
    {{Type::Kind::sparse_tensor, "sparse"},
     {Type::Kind::sequence, "sequence"},
     {Type::Kind::map, "map"},
     {Type::Kind::optional, "optional"}}};
constexpr int first_container_bit = 60;

/// A JSON value and the keys that lead to it, for the messages.
struct Field {
  const nlohmann::json& json;
  std::string place;

  [[noreturn]] void must_be(std::string_view what) const {
    fail("{} must be {}", place.empty() ? "it" : place, what);
  }

  Field member(const std::string& key) const {
    return {json[key], fmt::format("\"{}\"{}{}", key, place.empty() ? "" : " in ", place)};
  }

  std::vector<std::pair<std::string, Field>> members() const {
    if (!json.is_object()) must_be("an object");
    std::vector<std::pair<std::string, Field>> all;
    for (const auto& entry : json.items()) all.emplace_back(entry.key(), member(entry.key()));
    return all;
  }

  void allow_keys(std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, field] : members()) {
      if (std::ranges::count(keys, key) == 0)
        fail("there is no key {}; choose from {}", field.place, fmt::join(keys, ", "));
    }
  }

  /// Reads the member with `read`, if it is there.
  template <typename T, typename Read>
  void take(const char* key, T& result, Read read) const {
    if (json.contains(key)) result = std::invoke(read, member(key));
  }

  std::vector<Field> items() const {
    if (!json.is_array()) must_be("a list");
    std::vector<Field> all;
    for (const nlohmann::json& item : json)
      all.push_back({item, fmt::format("item {} of {}", all.size() + 1, place)});
    return all;
  }

  std::string text() const {
    if (!json.is_string()) must_be("a string");
    return json.get<std::string>();
  }

  bool flag() const {
    if (!json.is_boolean()) must_be("true or false");
    return json.get<bool>();
  }

  /// Tools write 21 as 21.0 too.
  int64_t number() const {
    const double value = json.is_number() ? json.get<double>() : -1;
    if (value < 0 || value > 1e15 || value != std::floor(value)) must_be("a whole number from 0");
    return static_cast<int64_t>(value);
  }

  std::vector<int64_t> numbers() const {
    std::vector<int64_t> all;
    for (const Field& item : items()) all.push_back(item.number());
    return all;
  }

  Interval interval() const {
    const std::vector<int64_t> ends = numbers();
    if (ends.empty() || ends.size() > 2 || ends.front() > ends.back())
      must_be("[FIRST] or [FIRST, LAST], such as [9, 21]");
    return {ends[0], ends.size() == 2 ? ends[1] : INT64_MAX};
  }
};

class TableReader {
 public:
  TableReader() {
    for (int index = 1; index < 64; ++index) {
      if (index >= first_container_bit || is_known(static_cast<ElementType>(index)))
        words_[type_word(TypeSet{1} << index)] = TypeSet{1} << index;
    }
  }

  TargetTable read(const Field& root) {
    root.allow_keys({"title", "version", "source", "untold", "fallback", "runtime_operators",
                     "folds", "functions", "ir_version", "opsets", "model_bytes", "total_bytes",
                     "open_dimensions", "sets", "types", "partial_types", "converts", "operators"});
    for (const char* key : {"title", "version", "operators"}) {
      if (!root.json.contains(key)) fail("the key \"{}\" is missing", key);
    }
    root.take("title", table_.title, &Field::text);
    root.take("version", table_.version, &Field::text);
    root.take("source", table_.source, &Field::text);
    root.take("untold", table_.untold, &Field::text);
    root.take("fallback", table_.fallback, &Field::text);
    if (root.json.contains("fallback") && table_.fallback != "onnxruntime")
      root.member("fallback").must_be("\"onnxruntime\"");
    root.take("runtime_operators", table_.runtime_operators, &Field::flag);
    root.take("folds", table_.folds, &Field::flag);
    root.take("ir_version", table_.ir_version, &Field::number);
    root.take("functions", table_.has_functions, &Field::flag);
    root.take("model_bytes", table_.model_bytes, &Field::number);
    root.take("total_bytes", table_.total_bytes, &Field::number);
    root.take("partial_types", table_.has_partial_types, &Field::flag);
    for (const auto& [domain, range] : members_of(root, "opsets"))
      table_.opsets[is_standard_domain(domain) ? "" : domain] = range.interval();
    if (root.json.contains("open_dimensions")) read_open_dimensions(root.member("open_dimensions"));
    read_types(root);
    for (const auto& [name, forms] : members_of(root, "operators")) read_operator(name, forms);
    // A misspelt domain would silently drop its limit.
    for (const auto& [domain, range] : members_of(root, "opsets")) {
      const auto is_in_domain = [prefix = domain + "."](const auto& entry) {
        return entry.first.starts_with(prefix);
      };
      if (!is_standard_domain(domain) && std::ranges::none_of(table_.operators, is_in_domain))
        range.must_be("for \"ai.onnx\", or for the domain of a listed operator");
    }
    return std::move(table_);
  }

 private:
  static std::vector<std::pair<std::string, Field>> members_of(const Field& field,
                                                               const char* key) {
    if (!field.json.contains(key)) return {};
    return field.member(key).members();
  }

  void read_open_dimensions(const Field& field) {
    field.allow_keys({"effect", "reason"});
    std::string name;
    field.take("effect", name, &Field::text);
    for (const Effect effect : {Effect::note, Effect::unknown, Effect::cpu, Effect::fails}) {
      if (effect_name(effect) == name) table_.open_dimensions = effect;
    }
    if (table_.open_dimensions == Effect::none)
      field.must_be("given an \"effect\" of fails, cpu, unknown or note");
    field.take("reason", table_.open_dimensions_reason, &Field::text);
  }

  TypeSet named(const std::string& word, const Field& field) const {
    const auto found = words_.find(word);
    if (found == words_.end()) {
      fail("{} names \"{}\", which is no type or set; types are written as float32, int64 or bool",
           field.place, word);
    }
    return found->second;
  }

  TypeSet type_set(const Field& field) const {
    TypeSet set = 0;
    std::istringstream words(field.text());
    for (std::string word; words >> word;) set |= named(word, field);
    return set;
  }

  void read_types(const Field& root) {
    // An object has no order, so one set cannot name another.
    std::map<std::string, TypeSet> sets;
    for (const auto& [name, members] : members_of(root, "sets")) {
      if (words_.contains(name)) members.must_be("named unlike any type");
      sets[name] = type_set(members);
    }
    for (const auto& [name, other] : members_of(root, "converts")) {
      if (!std::has_single_bit(type_set(other))) other.must_be("one type");
      table_.converts[named(name, other)] = type_set(other);
    }
    words_.merge(sets);
    root.take("types", table_.types, [this](const Field& field) { return type_set(field); });
  }

  OperatorForm read_form(const Field& field) const {
    field.allow_keys({"opsets", "inputs", "outputs", "ranks", "constant", "zero", "absent",
                      "most_outputs", "attributes", "doubt"});
    const auto type_sets = [this](const Field& list) {
      std::vector<TypeSet> sets;
      for (const Field& item : list.items()) sets.push_back(type_set(item));
      return sets;
    };
    OperatorForm form;
    field.take("opsets", form.opsets, &Field::interval);
    field.take("inputs", form.inputs, type_sets);
    field.take("outputs", form.outputs, type_sets);
    field.take("ranks", form.ranks, &Field::interval);
    field.take("constant", form.constant, &Field::numbers);
    field.take("zero", form.zero, &Field::numbers);
    field.take("absent", form.absent, &Field::numbers);
    field.take("most_outputs", form.most_outputs, &Field::number);
    field.take("doubt", form.doubt, &Field::text);
    for (const auto& [name, values] : members_of(field, "attributes")) {
      std::vector<std::string>& allowed = form.attributes[name];
      for (const Field& value : values.items()) {
        if (!value.json.is_number() && !value.json.is_string())
          value.must_be("a number or a string");
        allowed.push_back(value.json.is_string() ? value.text()
                                                 : fmt::format("{}", value.json.get<double>()));
      }
    }
    return form;
  }

  void read_operator(const std::string& name, const Field& field) {
    const size_t dot = name.rfind('.');
    const std::string key =
        dot == std::string::npos ? name : operator_key(name.substr(0, dot), name.substr(dot + 1));
    if (key.empty() || name.find_first_of(": \t") != std::string::npos)
      field.must_be("named as in Conv or com.microsoft.Gelu");
    if (field.json.is_array() && field.json.empty())
      field.must_be("{} to allow the operator, or else be left out");
    std::vector<OperatorForm>& forms = table_.operators[key];
    for (const Field& form : field.json.is_array() ? field.items() : std::vector{field})
      forms.push_back(read_form(form));
  }

  TargetTable table_;
  std::map<std::string, TypeSet> words_;
};

}  // namespace

TypeSet type_bit(ElementType element) {
  return is_known(element) ? TypeSet{1} << static_cast<int>(element) : 0;
}

TypeSet type_bit(const Type& type) {
  for (size_t index = 0; index < container_words.size(); ++index) {
    if (container_words[index].first == type.kind)
      return TypeSet{1} << (first_container_bit + index);
  }
  return type_bit(type.element);
}

std::string type_word(TypeSet bit) {
  const int index = std::countr_zero(bit);
  if (index < first_container_bit) return type_name(static_cast<ElementType>(index));
  return std::string(container_words.at(index - first_container_bit).second);
}

std::string_view effect_name(Effect effect) {
  constexpr std::array<std::string_view, 5> names{"none", "note", "unknown", "cpu", "fails"};
  return names[static_cast<size_t>(effect)];
}

std::string operator_key(std::string_view domain, std::string_view op_type) {
  return is_standard_domain(domain) ? std::string(op_type) : fmt::format("{}.{}", domain, op_type);
}

TargetTable parse_target_table(std::string_view json) {
  const nlohmann::json root = parse_json(json);
  TargetTable table = TableReader().read({root, ""});
  refuse_repeated_keys(json);
  return table;
}

}  // namespace tare
