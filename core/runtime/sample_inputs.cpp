#include "core/runtime/sample_inputs.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <random>
#include <set>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/shapes/facts.h"
#include "core/tensor/hashing.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

bool mentions(std::string text, std::string_view word) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text.find(word) != std::string::npos;
}

bool is_new_tokens(const std::string& name) {
  return mentions(name, "seq") && !mentions(name, "past") && !mentions(name, "total") &&
         !mentions(name, "encoder");
}

/// Works out "past + 1" and "total_sequence" from the sizes that they are made of.
void derive_sums(InputSizes& sizes, const InputSizes& chosen) {
  const InputSizes plain = sizes;
  const auto first_that = [&](auto test) -> int64_t {
    const auto found = std::ranges::find_if(plain, [&](const auto& entry) {
      return entry.first.find('+') == std::string::npos && test(entry.first);
    });
    return found == plain.end() ? 0 : found->second;
  };
  const int64_t past = first_that([](const std::string& name) { return mentions(name, "past"); });
  const int64_t fresh = std::max<int64_t>(1, first_that(is_new_tokens));
  for (auto& [name, size] : sizes) {
    const bool is_sum =
        mentions(name, "total") || (mentions(name, "past") && name.find('+') != std::string::npos);
    if (is_sum && past > 0 && !chosen.contains(name)) size = past + fresh;
  }
}

/// What the readers of an input say about it, seen through the operators that keep its values.
struct Usage {
  /// The rows of the smallest table that it indexes.
  std::optional<int64_t> rows;
  bool is_condition = false;
};

Usage usage_of(const Model& model, ValueId input) {
  static const std::set<std::string_view> transparent{"Identity", "Reshape",   "Cast",
                                                      "Squeeze",  "Unsqueeze", "Flatten",
                                                      "Slice",    "Not",       "Transpose"};
  Usage usage;
  for (std::vector pending{input}; !pending.empty();) {
    const Value& value = model.value(pending.back());
    pending.pop_back();
    for (const Use& use : value.uses) {
      const Node& reader = model.node(use.node);
      usage.is_condition |= reader.is("If");
      if (use.input == 0 && transparent.contains(reader.op_type) && reader.output(0))
        pending.push_back(reader.output(0));
      const TensorPtr table =
          reader.is("Gather") && use.input == 1 ? stored_tensor(model, reader.input(0)) : nullptr;
      const Attribute* axis = reader.attribute("axis");
      const size_t index = axis && !axis->integers.empty() ? axis->integers[0] : 0;
      if (table && index < table->dims.size())
        usage.rows = std::min(usage.rows.value_or(INT64_MAX), table->dims[index]);
    }
  }
  return usage;
}

/// For values that every type here holds exactly, or nearly.
uint64_t element_bits(ElementType type, double value) {
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  switch (type) {
    case ElementType::float32:
    case ElementType::complex64:
      return single;
    case ElementType::float64:
      return std::bit_cast<uint64_t>(value);
    case ElementType::bfloat16:
      return single >> 16;
    case ElementType::float16:
      return value == 0
                 ? 0
                 : (single >> 16 & 0x8000) | (((single & 0x7FFFFFFF) >> 13) - ((127 - 15) << 10));
    default:
      return static_cast<int64_t>(is_floating(type) ? std::abs(value) * 48 : value);
  }
}

class InputSampler {
 public:
  InputSampler(const Model& model, const ValueInfo& input, const InputSizes& sizes)
      : name_(model.value(input.value).name),
        type_(input.type->element),
        usage_(usage_of(model, input.value)),
        random_(hash_bytes(name_)) {
    if (input.type->kind != Type::Kind::tensor || !is_known(type_) ||
        type_ == ElementType::complex128) {
      fail("no sample can be made for the input \"{}\", which is {}", name_, describe(*input.type));
    }
    const Shape shape = input.type->shape.value_or(Shape{});
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      dims_.push_back(shape[axis].size.value_or(-1) >= 0
                          ? *shape[axis].size
                          : sizes.at(dimension_key(name_, axis, shape[axis])));
    }
    count_ = element_count(dims_).value_or(UINT64_MAX);
  }

  const std::string& name() const { return name_; }

  /// Takes this input's elements from those that all samples together may have.
  void claim(uint64_t& elements_left) const {
    if (count_ > elements_left)
      fail("the input \"{}\" is too large to make a sample of: {}", name_, format_dims(dims_));
    elements_left -= count_;
  }

  bool is_switch() const {
    return type_ == ElementType::boolean && count_ == 1 && usage_.is_condition;
  }

  TensorPtr sample(bool side) {
    std::string bytes;
    for (uint64_t index = 0; type_ == ElementType::string && index < count_; ++index)
      append_string_item(bytes, "a");
    const size_t width = std::max(1, bit_width(type_) / 8);
    const auto value_at = choose_values(side);
    for (uint64_t index = 0; bytes.size() < packed_bytes(type_, count_); ++index) {
      const uint64_t bits = element_bits(type_, value_at(index));
      bytes.append(reinterpret_cast<const char*>(&bits), width);
    }
    return make_tensor(type_, dims_, memory_payload(std::move(bytes)));
  }

 private:
  std::function<double(uint64_t)> choose_values(bool side) {
    const auto always = [](double value) { return [value](uint64_t) { return value; }; };
    const auto below = [this](uint64_t limit) {
      return [this, limit](uint64_t) { return static_cast<double>(random_() % limit); };
    };
    const uint64_t length = dims_.empty() ? 1 : std::max<int64_t>(1, dims_.back());
    const uint64_t rows = std::max<int64_t>(1, usage_.rows.value_or(INT32_MAX));
    if (is_switch()) return always(side ? 1 : 0);
    if (is_floating(type_) || type_ == ElementType::complex64) {
      if (mentions(name_, "mask")) return always(mentions(name_, "pad") ? 0 : 1);
      if (count_ == 1) return always(1);
      return [this](uint64_t) { return (static_cast<double>(random_() % 2048) - 1023.5) / 1024; };
    }
    // One position is masked, so that the mask's own path through the graph is tried too.
    if (mentions(name_, "mask"))
      return
          [this, length](uint64_t index) { return length > 2 && index + 1 == count_ ? 0.0 : 1.0; };
    if (mentions(name_, "position"))
      return [length, rows](uint64_t index) { return static_cast<double>(index % length % rows); };
    if (usage_.rows)
      return below(std::min<uint64_t>(rows, bit_width(type_) > 16 ? INT32_MAX : 127));
    if (count_ == 1) return always(mentions(name_, "max_length") ? 8 : 1);
    return below(bit_width(type_) == 8 && type_ != ElementType::boolean ? 127 : 2);
  }

  const std::string& name_;
  ElementType type_;
  Usage usage_;
  std::mt19937_64 random_;
  Dims dims_;
  uint64_t count_ = 0;
};

bool must_be_fed(const Model& model, const ValueInfo& input) {
  return !model.value(input.value).is_initializer() && input.type->kind != Type::Kind::optional;
}

void require_fit(const std::string& name, const Tensor& array, const Type& type,
                 InputSizes& sizes) {
  bool fits =
      type.kind != Type::Kind::tensor ||
      (array.type == type.element && (!type.shape || type.shape->size() == array.dims.size()));
  for (size_t axis = 0; fits && type.shape && axis < array.dims.size(); ++axis) {
    const Dim& dim = (*type.shape)[axis];
    if (dim.size.value_or(-1) >= 0) {
      fits = *dim.size == array.dims[axis];
    } else {
      sizes[dimension_key(name, axis, dim)] = array.dims[axis];
    }
  }
  if (!fits)
    fail("the array \"{}\" is {}, but the model takes {}", name, describe(array), describe(type));
}

}  // namespace

std::vector<InputSizes> sizes_to_try(const Model& model, const InputSizes& chosen) {
  std::vector<InputSizes> attempts;
  const auto attempt = [&](auto size_of) {
    InputSizes sizes = input_sizes(model, chosen);
    for (auto& [name, size] : sizes) size = chosen.contains(name) ? size : size_of(name, size);
    derive_sums(sizes, chosen);
    if (std::ranges::count(attempts, sizes) == 0) attempts.push_back(std::move(sizes));
  };
  // A batch of two shows what a batch of one hides, such as a shape that was folded wrongly.
  attempt([](const std::string&, int64_t typical) { return std::max<int64_t>(typical, 2); });
  attempt([](const std::string&, int64_t typical) { return typical; });
  attempt(
      [](const std::string& name, int64_t typical) { return is_new_tokens(name) ? 1 : typical; });
  attempt([](const std::string&, int64_t typical) { return typical == 16 ? 4096 : typical; });
  attempt([](const std::string&, int64_t) { return 1; });
  return attempts;
}

std::vector<NamedArrays> sample_feeds(const Model& model, const InputSizes& sizes,
                                      const NamedArrays& given) {
  std::vector<InputSampler> samplers;
  uint64_t elements_left = limits::sample_elements;
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    const std::string& name = model.value(input.value).name;
    if (!must_be_fed(model, input) ||
        std::ranges::count(given, name, &NamedArrays::value_type::first) > 0)
      continue;
    samplers.emplace_back(model, input, sizes).claim(elements_left);
  }

  std::vector<NamedArrays> feeds(2, given);
  bool has_switch = false;
  for (InputSampler& sampler : samplers) {
    const std::string& name = sampler.name();
    feeds[0].emplace_back(name, sampler.sample(false));
    feeds[1].emplace_back(name,
                          sampler.is_switch() ? sampler.sample(true) : feeds[0].back().second);
    has_switch |= sampler.is_switch();
  }
  feeds.resize(has_switch ? 2 : 1);
  return feeds;
}

InputSizes fit_given_inputs(const Model& model, NamedArrays& given) {
  std::map<std::string, const Type*> types;
  std::vector<std::string> fed;
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    types[model.value(input.value).name] = &*input.type;
    if (must_be_fed(model, input)) fed.push_back(model.value(input.value).name);
  }
  if (given.size() == 1 && fed.size() == 1 && !types.contains(given[0].first))
    given[0].first = fed[0];
  InputSizes sizes;
  for (const auto& [name, array] : given) {
    if (!types.contains(name))
      fail("the array \"{}\" is no input of the model, whose inputs are {}", name,
           fmt::join(fed, ", "));
    require_fit(name, *array, *types[name], sizes);
  }
  return sizes;
}

}  // namespace tare
