#include "core/edits/merge_decoders.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/cache_pairs.h"
#include "core/edits/joint_header.h"
#include "core/edits/type_union.h"
#include "core/ir/naming.h"
#include "core/tensor/hashing.h"

namespace tare {
namespace {

/// An input or output of the merged model, as each source declares it, if it does.
struct Port {
  std::string name;
  std::array<const ValueInfo*, 2> infos{};

  bool is_in_both() const { return infos[0] != nullptr && infos[1] != nullptr; }
  size_t first_side() const { return infos[0] != nullptr ? 0 : 1; }
};

using PortList = Shared<std::vector<ValueInfo>> Graph::*;

/// The first model's in their order, then the rest.
std::vector<Port> ports_of(const ModelPair& models, PortList list) {
  std::vector<Port> ports;
  std::map<std::string, size_t> places;
  for (size_t side = 0; side < 2; ++side) {
    const Model& model = *models.at(side);
    for (const ValueInfo& info : *(model.graph(main_graph).*list)) {
      const Value& value = model.value(info.value);
      // Up to IR 3, every weight is listed as an input.
      if (list == &Graph::inputs && value.is_initializer() && model.ir_version() < 4) continue;
      const auto [place, is_new] = places.try_emplace(value.name, ports.size());
      if (is_new) ports.push_back({value.name});
      ports[place->second].infos.at(side) = &info;
    }
  }
  return ports;
}

/// How many of a model's inputs are named like a cache.
ptrdiff_t cache_inputs(const Model& model) {
  return std::ranges::count_if(*model.graph(main_graph).inputs, [&](const ValueInfo& input) {
    std::string name = model.value(input.value).name;
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return name.find("past") != std::string::npos || name.find("cache") != std::string::npos;
  });
}

/// Why the two are not a decoder without and with past, or "".
std::string pairing_problem(const ModelPair& models) {
  for (const Port& input : ports_of(models, &Graph::inputs)) {
    if (input.name == cache_switch_name) {
      return fmt::format("{} is merged already: it has the input {}",
                         name_in_pair(models, input.first_side()), cache_switch_name);
    }
  }
  if (std::ranges::none_of(ports_of(models, &Graph::outputs), &Port::is_in_both))
    return "the models have no output in common, so they are not two forms of one decoder";
  if (cache_inputs(*models[0]) > cache_inputs(*models[1])) {
    return fmt::format("{} is the one that takes a cache; give the decoder without past first",
                       name_in_pair(models, 0));
  }
  return "";
}

/// The first open dimension is 0 and the others are 1. Only a scalar cannot be empty, and is zero.
/// What `may_be_fed` back is 0 in all dimensions, so that the runtime rejects it as an input.
TensorPtr placeholder_for(const Type& type, bool may_be_fed) {
  const Shape shape = type.shape.value_or(Shape(1));
  Dims dims;
  bool is_empty = false;
  for (const Dim& dim : shape) {
    const bool is_open = dim.size.value_or(-1) < 0;
    dims.push_back(may_be_fed ? 0 : !is_open ? dim.size.value_or(0) : is_empty ? 1 : 0);
    is_empty |= is_open;
  }
  if (!is_empty && !dims.empty()) dims[0] = 0;
  const uint64_t count = dims.empty() ? 1 : 0;
  if (type.element == ElementType::string)
    return make_string_tensor(dims, std::vector<std::string>(count));
  return make_tensor(type.element, dims,
                     memory_payload(std::string(packed_bytes(type.element, count), '\0')));
}

class DecoderMerger {
 public:
  DecoderMerger(const ModelPair& models, Progress& progress)
      : models_(models),
        copiers_{ModelCopier(*models[0], builder_), ModelCopier(*models[1], builder_)},
        types_(*models[0], *models[1]),
        caches_(pair_caches(models)),
        progress_(progress) {}

  Edit run() && {
    builder_.set_header(joint_header(models_, notes_));
    builder_.set_origin(joint_origin(models_));
    builder_.set_functions(joint_functions(models_, copiers_));
    builder_.edit(main_graph).name = models_[0]->graph(main_graph).name.value_or("merged");

    const ValueId condition = add_inputs();
    types_.end_inputs();
    for (size_t side = 0; side < 2; ++side) {
      branches_.at(side) = builder_.add_graph(Graph::Kind::nested, main_graph);
      builder_.edit(branches_.at(side)).name = side == 0 ? "no_past" : "with_past";
      copiers_.at(side).copy_contents(main_graph, branches_.at(side));
      progress_.check();
    }
    add_outputs();
    builder_.add_node({.op_type = "If",
                       .inputs = {condition},
                       .outputs = switched_,
                       .attributes = {graph_attribute("then_branch", branches_[1]),
                                      graph_attribute("else_branch", branches_[0])},
                       .name = "use_cache",
                       .graph = main_graph});
    settle_value_names(builder_, exposed_);
    progress_.check();
    return {.model = builder_.snapshot(), .notes = std::move(notes_)};
  }

 private:
  ValueId add_value(GraphId graph, const std::string& name, const Shared<Type>& type) {
    exposed_.push_back(builder_.add_value({.name = name, .graph = graph, .type = type}));
    return exposed_.back();
  }

  Shared<Type> type_of(const Port& port, std::string_view role) {
    if (!port.is_in_both()) return port.infos.at(port.first_side())->type;
    const Type& first = *port.infos[0]->type;
    const Type& second = *port.infos[1]->type;
    std::optional<Type> type = types_.of(port.name, first, second);
    if (!type) {
      fail("the {} \"{}\" is {} in {}, but {} in {}", role, port.name, describe(first),
           name_in_pair(models_, 0), describe(second), name_in_pair(models_, 1));
    }
    return type->kind == Type::Kind::unknown ? Shared<Type>() : std::move(*type);
  }

  /// An input that has a default keeps it.
  void take_default(const Port& port, size_t side, ValueId input) {
    const Value& source = models_.at(side)->value(port.infos.at(side)->value);
    const Value& merged = builder_.model().value(input);
    if (!source.is_initializer()) return;
    if (!merged.is_initializer())
      return builder_.set_initializer(input, source.initializer, source.sparse_initializer);
    if (!source.initializer || !merged.initializer ||
        !same_content(*source.initializer, *merged.initializer, progress_)) {
      fail("the input \"{}\" has one default value in {} and another in {}", port.name,
           name_in_pair(models_, 0), name_in_pair(models_, 1));
    }
  }

  /// Returns the switch.
  ValueId add_inputs() {
    std::vector<ValueInfo> infos;
    for (const Port& port : ports_of(models_, &Graph::inputs)) {
      const Shared<Type> type = type_of(port, "input");
      const ValueId input = inputs_[port.name] = add_value(main_graph, port.name, type);
      infos.push_back({input, type, port.infos.at(port.first_side())->extras});
      for (size_t side = 0; side < 2; ++side) {
        if (port.infos.at(side) == nullptr) continue;
        copiers_.at(side).substitute(port.infos.at(side)->value, input);
        take_default(port, side, input);
      }
    }
    const Shared<Type> flag = tensor_type(ElementType::boolean, {1});
    const std::string name(cache_switch_name);
    const ValueId condition = inputs_[name] = add_value(main_graph, name, flag);
    infos.push_back({condition, flag});
    builder_.set_graph_inputs(main_graph, std::move(infos));
    return condition;
  }

  /// The input that an output of only one model is fed back to, if that is known.
  const ValueInfo* cache_input(const Port& port) const {
    const auto found = caches_.find(port.name);
    return found == caches_.end() ? nullptr : found->second;
  }

  /// A branch's output must come from one of its nodes.
  ValueInfo result_in(size_t side, const Port& port) {
    const GraphId branch = branches_.at(side);
    const ValueInfo* own = port.infos.at(side);
    if (own == nullptr && cache_input(port) == nullptr) return placeholder_in(branch, port);
    ValueInfo info = own != nullptr ? *own : ValueInfo{.type = cache_input(port)->type};
    const ValueId value = info.value = own != nullptr
                                           ? copiers_.at(side).copy_of(own->value)
                                           : copiers_[1].copy_of(cache_input(port)->value);
    if (builder_.model().value(value).producer) return info;
    info.value = add_value(branch, port.name, info.type);
    builder_.add_node(
        {.op_type = "Identity", .inputs = {value}, .outputs = {info.value}, .graph = branch});
    return info;
  }

  ValueInfo placeholder_in(GraphId branch, const Port& port) {
    const Type& wanted = *port.infos.at(port.first_side())->type;
    if (wanted.kind != Type::Kind::tensor || !is_known(wanted.element)) {
      fail("only {} has the output \"{}\", and only a tensor of a known type can be left empty",
           name_in_pair(models_, port.first_side()), port.name);
    }
    const TensorPtr empty = placeholder_for(wanted, caches_.contains(port.name));
    const Shared<Type> type = tensor_type(empty->type, empty->dims);
    const ValueId value = add_value(branch, port.name, type);
    builder_.add_node({.op_type = "Constant",
                       .outputs = {value},
                       .attributes = {tensor_attribute("value", empty)},
                       .graph = branch});
    return {value, type};
  }

  Shared<Type> output_type(const Port& port) {
    Shared<Type> type = type_of(port, "output");
    if (port.is_in_both() || type->kind != Type::Kind::tensor) return type;
    if (const ValueInfo* input = cache_input(port))
      return types_.of(port.name, *type, *input->type).value_or(*type);
    const bool may_be_fed = caches_.contains(port.name);
    if (!type->shape || (!may_be_fed && !type->fixed_dims())) return type;
    const Type empty = tensor_type(type->element, placeholder_for(*type, may_be_fed)->dims);
    return types_.of(port.name, *type, empty).value_or(*type);
  }

  /// For an output with an input's name, which it can only have by being that input.
  ValueId passed_through(const Port& port) const {
    const ValueId input = inputs_.at(port.name);
    for (size_t side = 0; side < 2; ++side) {
      const ValueInfo* info = port.infos.at(side);
      if (info != nullptr && copiers_.at(side).copy_of(info->value) != input) {
        fail("\"{}\" is computed as an output of {}, but must be an input of the merged model",
             port.name, name_in_pair(models_, side));
      }
    }
    return input;
  }

  void add_outputs() {
    std::vector<ValueInfo> infos;
    std::array<std::vector<ValueInfo>, 2> results;
    std::array<std::vector<std::string>, 2> lacking;
    for (const Port& port : ports_of(models_, &Graph::outputs)) {
      const Shared<Extras> extras = port.infos.at(port.first_side())->extras;
      if (inputs_.contains(port.name)) {
        const ValueId input = passed_through(port);
        infos.push_back({input, builder_.model().value(input).type, extras});
        continue;
      }
      const Shared<Type> type = output_type(port);
      switched_.push_back(add_value(main_graph, port.name, type));
      infos.push_back({switched_.back(), type, extras});
      for (size_t side = 0; side < 2; ++side) results.at(side).push_back(result_in(side, port));
      if (!port.is_in_both() && cache_input(port) == nullptr)
        lacking.at(1 - port.first_side()).push_back(port.name);
    }
    if (switched_.empty()) fail("the models compute no output");
    builder_.set_graph_outputs(main_graph, std::move(infos));
    for (size_t side = 0; side < 2; ++side) {
      builder_.set_graph_outputs(branches_.at(side), std::move(results.at(side)));
      if (lacking.at(side).empty()) continue;
      notes_.push_back(fmt::format(
          "{} lacks {} of the other model, such as \"{}\". While {} is {}, such an output is an "
          "empty tensor, and cannot be fed back.",
          side == 0 ? "The decoder without past" : "The decoder with past",
          counted(lacking.at(side).size(), "output"), lacking.at(side)[0], cache_switch_name,
          side == 1));
    }
  }

  ModelPair models_;
  ModelBuilder builder_{Model()};
  std::array<ModelCopier, 2> copiers_;
  TypeUnion types_;
  std::map<std::string, const ValueInfo*> caches_;
  Progress& progress_;
  std::array<GraphId, 2> branches_;
  std::map<std::string, ValueId> inputs_;
  /// The outputs of the If.
  std::vector<ValueId> switched_;
  /// The new values, whose names those of the branches must give way to.
  std::vector<ValueId> exposed_;
  std::vector<std::string> notes_;
};

/// decoder_with_past_model_int8.onnx goes with decoder_model_int8.onnx.
bool are_named_alike(const ModelPair& models) {
  constexpr std::string_view mark = "_with_past";
  std::string name = models[1]->origin().path.filename();
  const size_t at = name.find(mark);
  return at != std::string::npos &&
         name.erase(at, mark.size()) == models[0]->origin().path.filename();
}

}  // namespace

Edit merge_decoders(const Model& no_past, const Model& with_past, Progress& progress) {
  const ModelPair models{&no_past, &with_past};
  try {
    if (const std::string problem = pairing_problem(models); !problem.empty()) throw Error(problem);
    if (!no_past.header().trainings.empty() || !with_past.header().trainings.empty())
      fail("a training graph cannot refer to the weights of a branch");
    return DecoderMerger(models, progress).run();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("cannot merge: {}", error.what());
  }
}

std::optional<DecoderPair> find_decoder_pair(std::span<const Snapshot> models) {
  std::optional<DecoderPair> found;
  for (size_t first = 0; first < models.size(); ++first) {
    for (size_t second = 0; second < models.size(); ++second) {
      const ModelPair pair{models[first].get(), models[second].get()};
      if (cache_inputs(*pair[0]) >= cache_inputs(*pair[1]) || !pairing_problem(pair).empty())
        continue;
      if (are_named_alike(pair)) return DecoderPair{first, second};
      if (!found) found = {first, second};
    }
  }
  return found;
}

}  // namespace tare
