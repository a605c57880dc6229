// The inspector's view of the model, and of a nested graph or function.

#include <QCoreApplication>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/models/inspection/inspection.h"

namespace tare::ui {
namespace {

class GraphFacts {
  Q_DECLARE_TR_FUNCTIONS(Inspection)

 public:
  explicit GraphFacts(const Knowledge& known) : known_(known), model_(*known.model) {}

  Inspection of_model() const {
    const Graph& graph = model_.graph(main_graph);
    PropertySection graph_extras = extras_section(*graph.extras);
    graph_extras.title = tr("Graph metadata");
    return {tr("Model"),
            file_name(known_.path),
            {general(), interface(tr("Inputs"), graph.inputs),
             interface(tr("Outputs"), graph.outputs), opsets(model_.header().opsets), data_files(),
             extras_section(model_.header().extras, {EditRequest::Kind::metadata}), graph_extras,
             functions()}};
  }

  Inspection of_graph(GraphId id) const {
    const Graph& graph = model_.graph(id);
    const Function* function = function_of(model_, id);
    std::vector<Property> rows;
    add_text(rows, tr("Name"), function ? function->name : graph.name);
    if (function) add_text(rows, tr("Domain"), function->domain);
    if (graph.owner) rows.push_back(node_link(tr("Belongs to"), model_, graph.owner));
    rows.push_back({tr("Nodes"), {count_text(model_.nodes(id).size())}});
    rows.push_back({tr("Initializers"), {count_text(model_.initializers(id).size())}});
    return {
        function ? tr("Function") : tr("Graph"),
        display(graph_label(model_, id)),
        {listed_section(tr("General"), rows), interface(tr("Inputs"), graph.inputs),
         interface(tr("Outputs"), graph.outputs),
         function ? opsets(function->opsets) : PropertySection(), extras_section(*graph.extras)}};
  }

 private:
  static void add_text(std::vector<Property>& rows, const QString& name,
                       const std::optional<std::string>& text) {
    if (text && !text->empty()) rows.push_back({name, text_cell(*text)});
  }

  bool has_moved() const { return known_.path != model_.origin().path; }

  PropertySection general() const {
    const Header& header = model_.header();
    std::vector<Property> rows;
    if (header.producer_name && !header.producer_name->empty()) {
      add_text(rows, tr("Producer"),
               *header.producer_name + ' ' + header.producer_version.value_or(""));
    }
    rows.push_back({tr("IR version"), {QString::number(model_.ir_version())}});
    add_text(rows, tr("Graph"), model_.graph(main_graph).name);
    add_text(rows, tr("Domain"), header.domain);
    if (header.model_version.value_or(0) != 0) {
      rows.push_back({tr("Version"), {QString::number(*header.model_version)}});
    }
    rows.push_back({tr("Nodes"), {count_text(model_.node_count())}});
    if (has_moved()) add_text(rows, tr("Opened from"), model_.origin().path.string());
    return listed_section(tr("General"), rows);
  }

  PropertySection interface(const QString& title,
                            const Shared<std::vector<ValueInfo>>& infos) const {
    return {title, infos->size(), [known = known_, infos](size_t row) {
              const ValueId value = (*infos)[row].value;
              if (!value) return Property{display(*(*infos)[row].stray_name)};
              const QString type = known.type_text(value);
              return Property{display(known.model->value(value).name),
                              {type.isEmpty() ? tr("unknown type") : type},
                              value};
            }};
  }

  static PropertySection opsets(const std::vector<Opset>& imported) {
    std::vector<Property> rows;
    rows.reserve(imported.size());
    for (const Opset& opset : imported) {
      rows.push_back({opset.key().empty() ? "ai.onnx" : display(opset.key()),
                      {QString::number(opset.version.value_or(0))}});
    }
    return listed_section(tr("Opsets"), rows);
  }

  PropertySection data_files() const {
    return {has_moved() ? tr("Data files, as opened") : tr("Data files"),
            model_.origin().data_files.size(), [model = known_.model](size_t row) {
              const DataFile& data = model->origin().data_files[row];
              return Property{display(data.location),
                              data.file ? size_cell(data.file->size())
                                        : Cell{tr("missing"), {}, &Theme::danger}};
            }};
  }

  PropertySection functions() const {
    return {tr("Functions"), model_.functions().size(), [model = known_.model](size_t row) {
              const Function& function = model->functions()[row];
              return Property{display(function.domain.value_or("")),
                              {display(function.name.value_or(""))},
                              function.body};
            }};
  }

  const Knowledge& known_;
  const Model& model_;
};

}  // namespace

Inspection inspect_model(const Knowledge& known) {
  return GraphFacts(known).of_model();
}

Inspection inspect_graph(const Knowledge& known, GraphId id) {
  return GraphFacts(known).of_graph(id);
}

}  // namespace tare::ui
