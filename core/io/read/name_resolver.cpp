#include "core/io/read/name_resolver.h"

#include <set>

#include "core/base/error.h"
#include "core/ir/model_builder.h"
#include "core/ir/sorting.h"

namespace tare {
namespace {

class NameResolver {
 public:
  NameResolver(ParsedModel parsed, Origin origin, Progress& progress)
      : parsed_(std::move(parsed)),
        origin_(std::move(origin)),
        progress_(progress),
        model_(builder_.model()),
        meaning_(parsed_.names.size()) {}

  Snapshot run() && {
    fill(main_graph, parsed_.main, [&] {
      for (Training& training : parsed_.header.trainings) {
        add_graph(training.initialization, Graph::Kind::detached, main_graph);
        add_graph(training.algorithm, Graph::Kind::detached, main_graph);
      }
    });
    for (Function& function : parsed_.functions) {
      const GraphId body = builder_.add_graph(Graph::Kind::function);
      fill(body, std::exchange(function.body, body),
           [&] { add_subgraphs(function.attribute_defaults, Graph::Kind::detached, body); });
    }
    for (const GraphId graph : unsorted_) sort_nodes(builder_, graph);
    builder_.set_header(std::move(parsed_.header));
    builder_.set_functions(std::move(parsed_.functions));
    builder_.set_origin(std::move(origin_));
    return builder_.snapshot();
  }

 private:
  /// Replaces the index of a parsed graph by the id of the finished one.
  void add_graph(GraphId& slot, Graph::Kind kind, GraphId parent) {
    if (!slot) return;
    const GraphId graph = builder_.add_graph(kind, parent);
    fill(graph, std::exchange(slot, graph), [] {});
  }

  void add_subgraphs(std::vector<Attribute>& attributes, Graph::Kind kind, GraphId parent) {
    for (Attribute& attribute : attributes) {
      for (GraphId& slot : attribute.graphs) add_graph(slot, kind, parent);
    }
  }

  void fill(GraphId graph, GraphId source, const std::function<void()>& while_in_scope) {
    ParsedGraph& parsed = parsed_.graphs[source.index];
    const size_t outer_definitions = hidden_.size();
    define_values(graph, parsed);
    for (; !parsed.nodes.empty(); parsed.nodes.pop_front()) add_node(graph, parsed.nodes.front());

    for (ValueInfo& output : parsed.outputs) {
      if (!output.value) fail("a graph has an output without a name");
      output.value = read(graph, output.value, nullptr);
      declare_type(output);
    }
    for (ValueInfo& info : parsed.value_infos) resolve_info(info);
    for (const ValueId name : parsed.pinned) {
      if (name && meaning_[name.index]) builder_.edit(meaning_[name.index]).pinned = true;
    }
    builder_.set_graph_outputs(graph, std::move(parsed.outputs));
    Graph& record = builder_.edit(graph);
    record.name = std::move(parsed.name);
    record.value_infos = std::move(parsed.value_infos);
    record.extras = std::move(parsed.extras);

    while_in_scope();
    for (; hidden_.size() > outer_definitions; hidden_.pop_back()) {
      meaning_[hidden_.back().first.index] = hidden_.back().second;
    }
  }

  /// All are defined before any is read, since nodes may be listed in any order.
  void define_values(GraphId graph, ParsedGraph& parsed) {
    for (ValueInfo& input : parsed.inputs) {
      input.value = define(graph, input.value);
      declare_type(input);
    }
    builder_.set_graph_inputs(graph, std::move(parsed.inputs));
    for (ParsedInitializer& initializer : parsed.initializers) {
      ValueId value = defined_in(graph, initializer.name);
      if (!value) value = define(graph, initializer.name);
      if (model_.value(value).is_initializer()) {
        origin_.warnings.push_back(fmt::format(
            "Two initializers are named \"{}\". As in ONNX Runtime, only the last one counts.",
            model_.value(value).name));
      }
      builder_.set_initializer(value, std::move(initializer.dense), std::move(initializer.sparse));
    }
    for (Node& node : parsed.nodes) {
      for (ValueId& output : node.outputs) {
        if (output) output = define(graph, output);
      }
    }
  }

  void add_node(GraphId graph, Node& node) {
    progress_.check();
    node.graph = graph;
    for (ValueId& input : node.inputs) {
      if (input) input = read(graph, input, &node);
    }
    add_subgraphs(node.attributes, Graph::Kind::nested, graph);
    builder_.add_node(std::move(node));
  }

  ValueId defined_in(GraphId graph, ValueId name) const {
    const ValueId value = name ? meaning_[name.index] : ValueId{};
    return value && model_.value(value).graph == graph ? value : ValueId{};
  }

  ValueId define(GraphId graph, ValueId name) {
    if (!name) fail("a graph has an input or an initializer without a name");
    const std::string& text = parsed_.names[name.index];
    if (defined_in(graph, name)) fail("the name \"{}\" is defined twice in one graph", text);
    hidden_.emplace_back(name, meaning_[name.index]);
    return meaning_[name.index] = builder_.add_value({.name = text, .graph = graph});
  }

  ValueId read(GraphId graph, ValueId name, const Node* reader) {
    const ValueId id = meaning_[name.index];
    if (!id) {
      const std::string& text = parsed_.names[name.index];
      if (reader == nullptr) fail("the output \"{}\" is undefined: nothing produces it", text);
      fail("the {} node{} reads \"{}\", which is undefined", reader->op_type,
           reader->name.empty() ? "" : " \"" + reader->name + "\"", text);
    }
    const Value& value = model_.value(id);
    if (!value.producer && !value.is_input && !value.is_initializer())
      unsorted_.insert(value.graph);
    if (!model_.graph(graph).editable && value.graph != graph) builder_.edit(id).pinned = true;
    return id;
  }

  void resolve_info(ValueInfo& info) {
    const ValueId name = info.value;
    if (!name) return;
    info.value = meaning_[name.index];
    if (info.value) {
      declare_type(info);
    } else {
      info.stray_name = parsed_.names[name.index];
    }
  }

  void declare_type(const ValueInfo& info) {
    if (info.type && !model_.value(info.value).type) builder_.edit(info.value).type = info.type;
  }

  ParsedModel parsed_;
  Origin origin_;
  Progress& progress_;
  ModelBuilder builder_;
  const Model& model_;
  /// By name, the value that it stands for in the current scope.
  std::vector<ValueId> meaning_;
  /// For each definition in scope, its name and what that meant before.
  std::vector<std::pair<ValueId, ValueId>> hidden_;
  std::set<GraphId> unsorted_;
};

}  // namespace

Snapshot resolve_names(ParsedModel parsed, Origin origin, Progress& progress) {
  return NameResolver(std::move(parsed), std::move(origin), progress).run();
}

}  // namespace tare
