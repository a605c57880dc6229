#include "core/passes/convert/input_shapes.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/measure/inputs/model_inputs.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

Dim parse_dimension(std::string_view text) {
  if (text == "?" || text == "-1") return {};
  if (text.starts_with('<')) fail<UsageError>("put a number in the place of {}", text);
  // "1x3x224x224" and "[1" are slips, not names.
  const bool is_name = text.find_first_not_of("+-.0123456789x[]() ") != std::string_view::npos;
  if (is_name || text == "x") return {.symbol = std::string(text)};
  int32_t size = -1;
  if (std::from_chars(text.begin(), text.end(), size).ptr != text.end() || size < 0)
    fail<UsageError>("a dimension is a whole number, a name or ?, and not \"{}\"", text);
  return {.size = size};
}

bool is_fixed(const Dim& dim) {
  return dim.size.value_or(-1) >= 0;
}

bool same_dimension(const Dim& left, const Dim& right) {
  return left.size == right.size && left.symbol == right.symbol;
}

void assign_dimension(Dim& dim, const Dim& wanted) {
  const bool only_asks_for_open = !wanted.size && wanted.symbol.empty();
  if (is_fixed(dim) || !only_asks_for_open) dim = {wanted.size, wanted.symbol, dim.other_fields};
}

/// What became of each named dimension; nothing where that was not the same everywhere.
using NamedDimensions = std::map<std::string, std::optional<Dim>>;

void note_fate(NamedDimensions& fates, const Dim& old, const Dim& now) {
  if (old.symbol.empty()) return;
  std::optional<Dim>& fate = fates.try_emplace(old.symbol, now).first->second;
  if (fate && !same_dimension(*fate, now)) fate.reset();
}

ValueId input_named(const Model& model, const std::string& name) {
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    if (model.value(input.value).name == name) return input.value;
  }
  return {};
}

void require_dimension(const Model& model, const InputShapes& shapes, const ShapeRequest& request) {
  constexpr size_t most_named = 8;
  std::vector<std::string> inputs;
  bool is_dimension = false;
  for (const auto& [input, shape] : shapes) {
    is_dimension |= std::ranges::count(shape, request.name, &Dim::symbol) > 0;
    if (inputs.size() == most_named) inputs.emplace_back("and more");
    if (inputs.size() < most_named)
      inputs.push_back(fmt::format("{} ({})", model.value(input).name, format_shape(shape)));
  }
  if (!is_dimension) {
    fail<UsageError>("the model has no input or dimension \"{}\"; its inputs are {}", request.name,
                     fmt::join(inputs, ", "));
  }
  if (request.shape.size() != 1)
    fail<UsageError>("\"{}\" is a dimension, and takes one size or name", request.name);
}

bool looks_like_batch(const ChangedAxis& changed, size_t rank) {
  const std::string& name = changed.now.symbol;
  if (changed.old_size < 1 || changed.now.size == 0 ||
      changed.now.size.value_or(0) % changed.old_size != 0)
    return false;
  return mentions_any(name, {"batch"}) || (changed.old_size == 1 && changed.axis == 0) ||
         ((name == "N" || name == "B") && rank > 1 && (changed.old_size == 1 || changed.axis == 0));
}

Type with_shape(Type type, std::optional<Shape> shape) {
  type.shape = std::move(shape);
  type.encoded.reset();
  return type;
}

Type without_any_shape(const Type& type) {
  Type bare = with_shape(type, std::nullopt);
  if (type.inner) bare.inner = without_any_shape(*type.inner);
  return bare;
}

class Redeclarer {
 public:
  Redeclarer(Editor& editor, const Model& before, Progress& progress)
      : editor_(editor),
        model_(editor.model()),
        proved_(infer_facts(model_, {Trust::proof}, progress)),
        likely_(infer_facts(model_, {Trust::names}, progress)) {
    const InputShapes old = input_shapes(before);
    const InputShapes now = input_shapes(model_);
    change_ = shape_change(before, now);
    if (const InputSizes sizes = scaled_sizes(model_, change_.batch, probe_factor); !sizes.empty())
      probed_ = infer_facts(model_, {Trust::names, sizes}, progress);
    for (const auto& [input, shape] : now) {
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (!shape[axis].symbol.empty()) input_names_.insert(shape[axis].symbol);
        if (old.contains(input)) note_fate(fates_, old.at(input)[axis], shape[axis]);
      }
    }
  }

  void run() {
    for (const GraphId id : model_.graphs()) {
      const Graph graph = model_.graph(id);
      if (!graph.editable) continue;
      if (auto infos = *graph.value_infos; restate(infos, id)) editor_.set_value_infos(id, infos);
      if (auto infos = *graph.outputs; restate(infos, id)) editor_.set_outputs(id, infos);
      if (auto infos = *graph.inputs; restate(infos, id)) editor_.set_inputs(id, infos);
    }
  }

 private:
  bool restate(std::vector<ValueInfo>& infos, GraphId graph) {
    bool changed = false;
    for (ValueInfo& info : infos) {
      if (!model_.contains(info.value) || !info.type) continue;
      const Value& value = model_.value(info.value);
      if (value.is_initializer()) continue;
      const bool is_model_input = value.is_input && value.graph == main_graph;
      Type type = is_model_input ? *value.type : restated(*info.type, info.value, graph);
      if (type.shape == info.type->shape && describe(type) == describe(*info.type)) continue;
      info.type = std::move(type);
      editor_.set_type(info.value, info.type);
      changed = true;
    }
    return changed;
  }

  Type restated(const Type& declared, ValueId value, GraphId graph) const {
    if (declared.kind != Type::Kind::tensor)
      return change_.only_narrows() ? declared : without_any_shape(declared);
    if (!declared.shape) return declared;
    Shape shape = *declared.shape;
    // A branch that is not taken at these sizes need not make sense at them.
    const bool may_learn = graph == main_graph;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const auto size_in = [&](const Facts& facts) {
        return facts[value].rank() == shape.size() ? std::optional((*facts[value].dims)[axis])
                                                   : std::nullopt;
      };
      Dim now = restated(shape[axis], may_learn ? size_in(proved_) : std::nullopt, size_in(likely_),
                         may_learn);
      if (!now.size && is_batch(shape[axis], size_in(probed_))) now = change_.batch[0].now;
      shape[axis] = {now.size, now.symbol, shape[axis].other_fields};
    }
    return with_shape(declared, std::move(shape));
  }

  /// Inference loses a name on some ways, such as through a Resize, and keeps a number.
  bool is_batch(const Dim& old, std::optional<Expr> probed) const {
    return probed && probed->number() && old.size == change_.batch[0].old_size &&
           *probed->number() / probe_factor == old.size && *probed->number() % probe_factor == 0;
  }

  /// A size that is not proved counts only where inference and the old declaration agree on it.
  Dim restated(const Dim& old, std::optional<Expr> proved, std::optional<Expr> likely,
               bool may_learn) const {
    if (proved && proved->number().value_or(-1) >= 0) return {proved->number()};
    const std::optional<int64_t> size = likely ? likely->number() : std::nullopt;
    const std::string name = likely && !size ? likely_.expressions.name(*likely) : "";
    if (is_fixed(old)) {
      if (change_.only_narrows() || size == old.size) return old;
      const bool is_new_batch = may_learn && !change_.batch.empty() &&
                                old.size == change_.batch[0].old_size &&
                                size == change_.batch[0].now.size;
      if (is_new_batch && size) return {size};
      return {.symbol = input_names_.contains(name) ? name : ""};
    }
    const auto fate = fates_.find(old.symbol);
    // An inner name that an input now has too would claim that two sizes are equal.
    if (fate == fates_.end())
      return input_names_.contains(old.symbol) && name != old.symbol ? Dim{} : old;
    if (!fate->second) return {};
    if (!fate->second->size) return *fate->second;
    return may_learn && size == fate->second->size ? Dim{size} : old;
  }

  Editor& editor_;
  const Model& model_;
  Facts proved_;
  Facts likely_;
  /// With an opened batch at this many times its old size.
  static constexpr int probe_factor = 7;
  Facts probed_;
  ShapeChange change_;
  NamedDimensions fates_;
  std::set<std::string> input_names_;
};

}  // namespace

std::vector<ShapeRequest> parse_shape_requests(std::string_view text) {
  std::vector<ShapeRequest> requests;
  while (!without_spaces(text).empty()) {
    // A name may hold a semicolon or an equals sign. A dimension may not.
    const std::string_view item = text.substr(0, text.find(';', text.find('=')));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    const size_t equals = item.rfind('=');
    if (equals == std::string_view::npos || without_spaces(item.substr(0, equals)).empty())
      fail<UsageError>("a shape is INPUT=D,D,..., such as x=1,3,H,W, and not \"{}\"", item);
    ShapeRequest request{std::string(without_spaces(item.substr(0, equals)))};
    for (const auto& word : std::views::split(without_spaces(item.substr(equals + 1)), ','))
      request.shape.push_back(parse_dimension(without_spaces({word.begin(), word.end()})));
    if (request.shape.size() > limits::rank)
      fail<UsageError>("the shape of \"{}\" has too many dimensions", request.name);
    if (std::ranges::count(requests, request.name, &ShapeRequest::name) > 0)
      fail<UsageError>("\"{}\" is given a shape twice", request.name);
    requests.push_back(std::move(request));
  }
  return requests;
}

InputShapes input_shapes(const Model& model) {
  InputShapes shapes;
  for (const ValueInfo& input : *model.graph(main_graph).inputs) {
    if (input.type->shape && !model.value(input.value).is_initializer())
      shapes[input.value] = *input.type->shape;
  }
  return shapes;
}

InputShapes requested_shapes(const Model& model, const std::vector<ShapeRequest>& requests) {
  InputShapes shapes = input_shapes(model);
  InputShapes given;
  NamedDimensions fates;
  NamedDimensions by_name;
  for (const ShapeRequest& request : requests) {
    const ValueId input = input_named(model, request.name);
    if (!input) {
      require_dimension(model, shapes, request);
      by_name[request.name] = request.shape[0];
      continue;
    }
    if (model.value(input).is_initializer())
      fail<UsageError>("\"{}\" has a stored value, which fixes its shape", request.name);
    if (model.value(input).type->kind != Type::Kind::tensor)
      fail<UsageError>("\"{}\" is no tensor, and has no shape", request.name);
    Shape& shape = given[input] =
        shapes.contains(input) ? shapes[input] : Shape(request.shape.size());
    if (shape.size() != request.shape.size()) {
      fail<UsageError>("\"{}\" is {}, so it takes {} dimensions, and not {}", request.name,
                       format_shape(shape), shape.size(), request.shape.size());
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Dim old = shape[axis];
      assign_dimension(shape[axis], request.shape[axis]);
      note_fate(fates, old, shape[axis]);
    }
  }
  by_name.merge(fates);
  given.merge(shapes);
  for (auto& [input, shape] : given) {
    const bool was_given =
        std::ranges::count(requests, model.value(input).name, &ShapeRequest::name) > 0;
    for (Dim& dim : shape) {
      const auto fate = by_name.find(dim.symbol);
      if (!was_given && fate != by_name.end() && fate->second) assign_dimension(dim, *fate->second);
    }
  }
  return given;
}

ShapeChange shape_change(const Model& before, const InputShapes& after) {
  std::vector<ChangedAxis> changed;
  std::vector<ChangedAxis> were_open;
  for (const auto& [input, old] : input_shapes(before)) {
    if (!after.contains(input) || after.at(input).size() != old.size()) continue;
    for (size_t axis = 0; axis < old.size(); ++axis) {
      const Dim& now = after.at(input)[axis];
      if (!is_fixed(old[axis])) {
        were_open.push_back({input, axis, 0, now});
      } else if (now.size != old[axis].size) {
        changed.push_back({input, axis, *old[axis].size, now});
      }
    }
  }
  const auto first = std::ranges::find_if(changed, [&](const ChangedAxis& each) {
    return looks_like_batch(each, after.at(each.input).size());
  });
  if (first == changed.end()) return {.resized = changed};

  ShapeChange change;
  const auto joins_batch = [&](const ChangedAxis& each) {
    return same_dimension(each.now, first->now) &&
           std::ranges::count(change.batch, each.input, &ChangedAxis::input) == 0;
  };
  for (const ChangedAxis& each : changed) {
    const bool is_batch = each.old_size == first->old_size && joins_batch(each);
    (is_batch ? change.batch : change.resized).push_back(each);
  }
  for (const ChangedAxis& each : were_open) {
    const bool is_same_batch = !each.now.symbol.empty() || (each.now.size && each.axis == 0);
    if (is_same_batch && joins_batch(each))
      change.batch.push_back({each.input, each.axis, first->old_size, each.now});
  }
  return change;
}

InputSizes scaled_sizes(const Model& model, const std::vector<ChangedAxis>& axes, double factor) {
  InputSizes sizes;
  for (const ChangedAxis& each : axes) {
    if (each.now.size) continue;
    const double size =
        std::clamp<double>(static_cast<double>(each.old_size) * factor, 1, INT32_MAX);
    sizes[dimension_key(model.value(each.input).name, each.axis, each.now)] =
        static_cast<int64_t>(size);
  }
  return sizes;
}

void declare_inputs(Editor& editor, const InputShapes& shapes) {
  std::vector<ValueInfo> inputs = *editor.model().graph(main_graph).inputs;
  for (ValueInfo& input : inputs) {
    if (!shapes.contains(input.value)) continue;
    input.type = with_shape(*input.type, shapes.at(input.value));
    editor.set_type(input.value, input.type);
  }
  editor.set_inputs(main_graph, std::move(inputs));
}

void declare_what_follows(Editor& editor, const Model& before, Progress& progress) {
  Redeclarer(editor, before, progress).run();
}

Snapshot with_input_shapes(const Snapshot& model, const InputShapes& shapes, Progress& progress) {
  if (shapes == input_shapes(*model)) return model;
  Editor editor(model);
  declare_inputs(editor, shapes);
  if (!shape_change(*model, shapes).only_narrows()) declare_what_follows(editor, *model, progress);
  return std::move(editor).finish().model;
}

}  // namespace tare
