// The inspector's view of a node.

#include <QCoreApplication>

#include "core/analysis/size/debug_info.h"
#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "core/shapes/types.h"
#include "ui/common/text.h"
#include "ui/models/inspection/inspection.h"

namespace tare::ui {
namespace {

QString port_name(const OperatorSchema* schema, bool is_input, size_t index) {
  std::string name;
  if (schema) name = is_input ? schema->input_name(index) : schema->output_name(index);
  return name.empty() ? QString::number(index) : display(name);
}

class NodeFacts {
  Q_DECLARE_TR_FUNCTIONS(Inspection)

 public:
  NodeFacts(const Knowledge& known, NodeId id)
      : known_(known), model_(*known.model), id_(id), node_(model_.node(id)) {}

  Inspection describe_node() const {
    return {tr("Node"),
            display(node_.op_type),
            {general(), problems(), attributes(), ports(tr("Inputs"), true),
             ports(tr("Outputs"), false), extras_section(*node_.extras)}};
  }

 private:
  PropertySection general() const {
    std::vector<Property> rows;
    rows.push_back(
        {tr("Name"),
         node_.name.empty() ? Cell{tr("none"), {}, &Theme::muted} : text_cell(node_.name),
         {},
         {EditRequest::Kind::name}});
    const QString domain = node_.is_standard() ? "ai.onnx" : display(node_.domain);
    const std::optional<int64_t> version = opset_version(model_, node_.graph, node_.domain);
    rows.push_back({tr("Opset"), {version ? domain + ' ' + QString::number(*version) : domain}});
    if (node_.graph != main_graph) rows.push_back(graph_link(tr("Graph"), model_, node_.graph));
    if (const GraphId body = FunctionIndex(model_).callee(node_)) {
      rows.push_back(graph_link(tr("Calls"), model_, body));
    }
    if (const std::optional<SourceLocation> source = source_location(node_)) {
      const std::string file = source->file.substr(source->file.find_last_of("/\\") + 1);
      const std::string place = file + ':' + std::to_string(source->line);
      rows.push_back({tr("Source"), {display(place), text_cell(source->trace).tooltip}});
    }
    return listed_section(tr("General"), rows);
  }

  PropertySection attributes() const {
    return {tr("Attributes"), node_.attributes.size(),
            [model = known_.model, id = id_](size_t row) {
              const Attribute& attribute = model->node(id).attributes[row];
              const QString name = display(attribute.name);
              if (!attribute.graphs.empty()) return graph_link(name, *model, attribute.graphs[0]);
              Property property{name, text_cell(describe(attribute))};
              if (model->node(id).is("Constant") && !attribute.tensors.empty() &&
                  model->node(id).output(0)) {
                property.link = model->node(id).output(0);
              } else if (editable_text(attribute)) {
                property.edit = {EditRequest::Kind::attribute, attribute.name};
              }
              return property;
            }};
  }

  /// Under each value stands its type, where that is known.
  PropertySection ports(const QString& title, bool are_inputs) const {
    const OperatorSchema* schema = find_schema(model_, id_);
    std::vector<Property> rows;
    for (size_t index = 0; const ValueId value : are_inputs ? node_.inputs : node_.outputs) {
      const QString name = port_name(schema, are_inputs, index++);
      if (!value) {
        rows.push_back({name, {tr("omitted"), {}, &Theme::muted}});
        continue;
      }
      rows.push_back(known_.value_link(name, value));
      const QString type = known_.type_text(value);
      if (!type.isEmpty()) rows.push_back({{}, {type, {}, &Theme::muted}});
    }
    return listed_section(title, rows);
  }

  PropertySection problems() const {
    if (!known_.types) return {};
    std::vector<Property> rows;
    for (const InferenceProblem& problem : known_.types->problems()) {
      if (problem.node == id_) rows.push_back({tr("Problem"), text_cell(problem.message)});
    }
    return listed_section(tr("Type inference"), rows);
  }

  const Knowledge& known_;
  const Model& model_;
  NodeId id_;
  const Node& node_;
};

}  // namespace

Inspection inspect_node(const Knowledge& known, NodeId id) {
  return NodeFacts(known, id).describe_node();
}

}  // namespace tare::ui
