#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

Dim parse_dim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (text.empty() || text == "?") return {};
  if (text.find_first_not_of("+-.,0123456789") != std::string_view::npos)
    return {.symbol = std::string(text)};
  int64_t size = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), size).ptr !=
          text.data() + text.size() ||
      size < 1) {
    fail("A dimension is a whole number from 1, or a name; \"{}\" is neither.", text);
  }
  return {.size = size};
}

/// Sets one dimension of one input and, if that had a name, all others of the name.
void set_dim(Editor& editor, ValueId input, size_t axis, const Dim& dim) {
  const Model& model = editor.model();
  const std::string symbol = (*model.value(input).type->shape)[axis].symbol;
  const bool shared = !symbol.empty() && (dim.size || !dim.symbol.empty());
  const auto apply = [&](std::vector<ValueInfo> infos) {
    for (ValueInfo& info : infos) {
      if (!info.type->shape || !model.contains(info.value)) continue;
      Type type = *info.type;
      for (size_t i = 0; i < type.shape->size(); ++i) {
        Dim& each = (*type.shape)[i];
        if ((info.value == input && i == axis) || (shared && each.symbol == symbol)) {
          each = {dim.size, dim.symbol, each.other_fields};
        }
      }
      if (type.shape == info.type->shape) continue;
      type.encoded.reset();
      info.type = std::move(type);
      editor.set_type(info.value, info.type);
    }
    return infos;
  };
  editor.set_inputs(main_graph, apply(*model.graph(main_graph).inputs));
  editor.set_outputs(main_graph, apply(*model.graph(main_graph).outputs));
  editor.set_value_infos(main_graph, apply(*model.graph(main_graph).value_infos));
}

/// A free dimension that only ever works at its old size would be a false promise. Inputs whose
/// same axis has that size are tried along with it, since they are usually freed next.
void require_size_not_built_in(const Snapshot& model, size_t axis, int64_t size,
                               Progress& progress) {
  Editor trial(model);
  for (const ValueInfo& input : *model->graph(main_graph).inputs) {
    const auto& shape = input.type->shape;
    if (shape && axis < shape->size() && (*shape)[axis].size == size &&
        !model->value(input.value).is_initializer()) {
      set_dim(trial, input.value, axis, {.size = std::min<int64_t>(size, INT32_MAX) * 2});
    }
  }
  const InferenceOptions options{Trust::names};
  try {
    require_no_new_problem(*model, infer_types(*model, progress, options),
                           infer_types(trial.model(), progress, options));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("The size {} is built into the graph, so no other would run. {}", size, error.what());
  }
}

}  // namespace

Edit set_input_dimension(const Snapshot& model, ValueId input, size_t axis, std::string_view text,
                         Progress& progress) {
  const Value& value = model->value(input);
  if (!value.is_input || value.graph != main_graph)
    fail("\"{}\" is not an input of the model.", value.name);
  if (value.is_initializer()) fail("\"{}\" has a stored value, which fixes its shape.", value.name);
  if (!value.type->shape || axis >= value.type->shape->size())
    fail("\"{}\" has no axis {}.", value.name, axis);
  const Dim dim = parse_dim(text);
  const Dim& old = (*value.type->shape)[axis];
  if (dim.size == old.size && dim.symbol == old.symbol) return {model};
  if (old.size.value_or(0) > 0 && !dim.size)
    require_size_not_built_in(model, axis, *old.size, progress);

  Editor editor(model);
  set_dim(editor, input, axis, dim);
  editor.record(Change::Action::changed, input,
                fmt::format("axis {} is now {}", axis, format_shape({dim})));
  return finish_checked(*model, std::move(editor), progress);
}

Edit add_output(const Snapshot& model, ValueId value, Progress& progress) {
  const Value& record = model->value(value);
  if (record.graph != main_graph) {
    fail("\"{}\" is inside {}, and only values of the main graph can be outputs.", record.name,
         graph_label(*model, record.graph));
  }
  if (record.is_output()) fail("\"{}\" is an output already.", record.name);
  std::vector<ValueInfo> outputs = *model->graph(main_graph).outputs;
  outputs.push_back({value, interface_type(*model, infer_types(*model, progress), value)});
  Editor editor(model);
  editor.set_type(value, outputs.back().type);
  editor.set_outputs(main_graph, std::move(outputs));
  editor.record(Change::Action::changed, value, "is now an output");
  return std::move(editor).finish();
}

Edit remove_output(const Snapshot& model, ValueId output) {
  std::vector<ValueInfo> outputs = *model->graph(main_graph).outputs;
  if (std::erase_if(outputs, [&](const ValueInfo& info) { return info.value == output; }) == 0) {
    fail("\"{}\" is not an output of the model.", model->value(output).name);
  }
  if (outputs.empty()) fail("A model needs at least one output.");
  Editor editor(model);
  editor.set_outputs(main_graph, std::move(outputs));
  editor.record(Change::Action::changed, output, "is no longer an output");
  return std::move(editor).finish();
}

}  // namespace tare
