#include "core/analysis/diff/diff.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include "core/analysis/diff/matching.h"
#include "core/analysis/structure/layers.h"
#include "core/base/text.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using DifferenceKind = Difference::Kind;
using DifferenceSubject = Difference::Subject;
using Settings = std::map<std::string, std::string>;

/// All that is compared by name and text: the header, and how much metadata the nodes carry.
Settings settings_of(const Model& model) {
  const Header& header = model.header();
  Settings settings{
      {"IR version", std::to_string(model.ir_version())},
      {"producer", header.producer_name.value_or("") + " " + header.producer_version.value_or("")},
      {"doc string", header.extras.doc.value_or("")}};
  for (const Opset& opset : header.opsets) {
    settings[fmt::format("opset {}", opset.key().empty() ? "ai.onnx" : opset.key())] =
        std::to_string(opset.version.value_or(0));
  }
  for (const Entry& entry : header.extras.metadata) settings["metadata " + entry.key] = entry.value;
  for (const Function& function : model.functions()) {
    std::string& text = settings["function " + function.name.value_or("")];
    for (const Opset& opset : function.opsets)
      text += fmt::format("opset {} {}; ", opset.key(), opset.version.value_or(0));
    for (const Attribute& each : function.attribute_defaults)
      text += fmt::format("{} = {}; ", each.name, describe(each));
  }
  std::map<std::string, uint64_t> noted;
  for (const NodeId node : operator_nodes(model)) {
    for (const Entry& entry : model.node(node).extras->metadata) ++noted[entry.key];
  }
  for (const auto& [key, count] : noted)
    settings["node metadata " + key] = "on " + counted(count, "node");
  return settings;
}

Settings ports_of(const Model& model, const std::vector<ValueInfo>& ports) {
  Settings types;
  for (const ValueInfo& port : ports) {
    if (!model.value(port.value).is_initializer() || model.ir_version() >= 4)
      types[model.value(port.value).name] = describe(*port.type);
  }
  return types;
}

std::string describe_weight(const Model& model, ValueId weight) {
  return describe(*known_type(model, weight));
}

class Differ {
 public:
  Differ(const Model& left, const Model& right, Progress& progress)
      : left_(left),
        right_(right),
        progress_(progress),
        diff_(match_models(left, right, progress)) {}

  ModelDiff run() && {
    const Graph& left = left_.graph(main_graph);
    const Graph& right = right_.graph(main_graph);
    compare_settings(DifferenceSubject::input, ports_of(left_, *left.inputs),
                     ports_of(right_, *right.inputs));
    compare_settings(DifferenceSubject::output, ports_of(left_, *left.outputs),
                     ports_of(right_, *right.outputs));
    compare_settings(DifferenceSubject::setting, settings_of(left_), settings_of(right_));
    compare_weights();
    compare_nodes();
    if (diff_.differences.empty()) compare_output_order();
    compare_layers();
    return std::move(diff_);
  }

 private:
  void compare_settings(DifferenceSubject subject, const Settings& left, const Settings& right) {
    const auto place = [&](const Model& model, const std::string& name) -> Difference::Place {
      const Graph& graph = model.graph(main_graph);
      for (const ValueInfo& port :
           subject == DifferenceSubject::input ? *graph.inputs : *graph.outputs) {
        if (subject != DifferenceSubject::setting && model.value(port.value).name == name)
          return {.value = port.value};
      }
      return {};
    };
    const auto add = [&](DifferenceKind kind, const std::string& name, std::string detail) {
      diff_.differences.push_back(
          {kind, subject, name, std::move(detail), place(left_, name), place(right_, name)});
    };
    for (const auto& [name, text] : left) {
      if (!right.contains(name)) {
        add(DifferenceKind::removed, name, text);
      } else if (right.at(name) != text) {
        add(DifferenceKind::changed, name, text + " → " + right.at(name));
      }
    }
    for (const auto& [name, text] : right) {
      if (!left.contains(name)) add(DifferenceKind::added, name, text);
    }
  }

  void compare_weights() {
    const auto place = [](const Model& model, ValueId id) {
      return id ? Difference::Place{model.value(id).producer, id} : Difference::Place{};
    };
    const auto add = [&](DifferenceKind kind, ValueId left, ValueId right, std::string detail) {
      diff_.differences.push_back(
          {kind, DifferenceSubject::weight,
           left ? left_.value(left).name : right_.value(right).name, std::move(detail),
           place(left_, left), place(right_, right),
           static_cast<int64_t>(weight_bytes(right_, right) - weight_bytes(left_, left))});
    };
    for (const ValueId left : weights(left_)) {
      const ValueId right = diff_.left_to_right.values[left.index];
      const std::string type = describe_weight(left_, left);
      if (!is_weight(right_, right)) {
        add(DifferenceKind::removed, left, {}, type);
      } else if (!same_weight(left_, left, right_, right, progress_)) {
        add(DifferenceKind::changed, left, right,
            type == describe_weight(right_, right) ? "other values"
                                                   : type + " → " + describe_weight(right_, right));
      } else if (left_.value(left).name != right_.value(right).name) {
        add(DifferenceKind::renamed, left, right, "now " + right_.value(right).name);
      } else if (left_.graph(left_.value(left).graph).depth !=
                 right_.graph(right_.value(right).graph).depth) {
        add(DifferenceKind::renamed, left, right,
            "now in " + graph_label(right_, right_.value(right).graph));
      }
    }
    for (const ValueId right : weights(right_)) {
      if (!is_weight(left_, diff_.right_to_left.values[right.index]))
        add(DifferenceKind::added, {}, right, describe_weight(right_, right));
    }
  }

  bool same_value(ValueId left, ValueId right) const {
    if (!left || !right) return left == right;
    return diff_.left_to_right.values[left.index] == right ||
           (is_weight(left_, left) && is_weight(right_, right) &&
            same_weight(left_, left, right_, right, progress_));
  }

  std::string node_change(const Node& left, const Node& right) const {
    if (left.is_standard() != right.is_standard() ||
        (!left.is_standard() && left.domain != right.domain) || *left.overload != *right.overload) {
      return "another operator of the same name";
    }
    for (const Attribute& attribute : left.attributes) {
      const Attribute* other = right.attribute(attribute.name);
      if (other != nullptr && same_attribute(attribute, *other, progress_)) continue;
      return fmt::format("{}: {} → {}", attribute.name, describe(attribute),
                         other ? describe(*other) : "not set");
    }
    for (const Attribute& attribute : right.attributes) {
      if (!left.attribute(attribute.name))
        return fmt::format("{}: not set → {}", attribute.name, describe(attribute));
    }
    for (size_t i = 0; i < std::max(left.inputs.size(), right.inputs.size()); ++i) {
      if (same_value(left.input(i), right.input(i))) continue;
      return fmt::format("input {} is now {}", i,
                         right.input(i) ? right_.value(right.input(i)).name : "omitted");
    }
    if (left.outputs.size() != right.outputs.size())
      return "now has " + counted(right.outputs.size(), "output");
    for (const Attribute& attribute : left.attributes) {
      for (size_t i = 0; i < attribute.graphs.size(); ++i) {
        if (!same_results(attribute.graphs[i], right.attribute(attribute.name)->graphs[i]))
          return attribute.name + " returns other values";
      }
    }
    return "";
  }

  bool same_results(GraphId left, GraphId right) const {
    return std::ranges::equal(
        *left_.graph(left).outputs, *right_.graph(right).outputs,
        [&](const ValueInfo& a, const ValueInfo& b) { return same_value(a.value, b.value); });
  }

  void compare_nodes() {
    const auto add = [&](DifferenceKind kind, NodeId left, NodeId right, std::string detail) {
      diff_.differences.push_back({kind,
                                   DifferenceSubject::node,
                                   left ? node_label(left_, left) : node_label(right_, right),
                                   std::move(detail),
                                   {left},
                                   {right}});
    };
    const auto name_of = [](const Model& model) {
      return [&model](ValueId id) { return id ? model.value(id).name : ""; };
    };
    for (const NodeId left : operator_nodes(left_)) {
      progress_.check();
      const NodeId right = diff_.left_to_right.nodes[left.index];
      if (!right) {
        add(DifferenceKind::removed, left, {}, left_.node(left).op_type);
      } else if (std::string change = node_change(left_.node(left), right_.node(right));
                 !change.empty()) {
        add(DifferenceKind::changed, left, right, std::move(change));
      } else if (left_.node(left).name != right_.node(right).name) {
        add(DifferenceKind::renamed, left, right, "now " + node_label(right_, right));
      } else if (!std::ranges::equal(left_.node(left).outputs, right_.node(right).outputs, {},
                                     name_of(left_), name_of(right_))) {
        add(DifferenceKind::renamed, left, right, "its output has another name");
      }
    }
    for (const NodeId right : operator_nodes(right_)) {
      if (!diff_.right_to_left.nodes[right.index])
        add(DifferenceKind::added, {}, right, right_.node(right).op_type);
    }
  }

  /// Two models with the same parts can still return them in another order.
  void compare_output_order() {
    bool same = same_results(main_graph, main_graph);
    const auto key = [](const Function& each) {
      return std::tuple(each.name, each.domain, each.overload);
    };
    std::map<decltype(key(Function{})), GraphId> right_bodies;
    for (const Function& right : right_.functions()) right_bodies[key(right)] = right.body;
    for (const Function& left : left_.functions()) {
      const auto right = right_bodies.find(key(left));
      if (right != right_bodies.end()) same &= same_results(left.body, right->second);
    }
    if (!same)
      diff_.differences.push_back(
          {DifferenceKind::changed, DifferenceSubject::setting, "outputs", "in another order"});
  }

  void compare_layers() {
    std::map<std::string, LayerDifference> by_path;
    const auto add = [&](const Model& model, uint64_t LayerDifference::* bytes,
                         size_t LayerDifference::* nodes) {
      const Layers layers(model);
      for (LayerId id{0}; id.index < layers.size(); ++id.index) {
        LayerDifference& layer = by_path[layers.path(id)];
        layer.*bytes += layers[id].weight_bytes;
        layer.*nodes += layers[id].node_count;
      }
    };
    add(left_, &LayerDifference::left_bytes, &LayerDifference::left_nodes);
    add(right_, &LayerDifference::right_bytes, &LayerDifference::right_nodes);
    for (auto& [path, layer] : by_path) {
      layer.path = path;
      if (layer.left_bytes != layer.right_bytes || layer.left_nodes != layer.right_nodes)
        diff_.layers.push_back(layer);
    }
    std::ranges::stable_sort(diff_.layers, std::greater(), [](const LayerDifference& layer) {
      return std::max(layer.left_bytes, layer.right_bytes) -
             std::min(layer.left_bytes, layer.right_bytes);
    });
  }

  const Model& left_;
  const Model& right_;
  Progress& progress_;
  ModelDiff diff_;
};

}  // namespace

std::string_view difference_kind_name(Difference::Kind kind) {
  constexpr std::array names{"added", "removed", "changed", "renamed"};
  return names[static_cast<size_t>(kind)];
}

std::string_view difference_subject_name(Difference::Subject subject) {
  constexpr std::array names{"node", "weight", "input", "output", "setting"};
  return names[static_cast<size_t>(subject)];
}

ModelDiff diff_models(const Model& left, const Model& right, Progress& progress) {
  return Differ(left, right, progress).run();
}

}  // namespace tare
