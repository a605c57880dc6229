// The inspector's view of a value, which may be a weight, an input or an output.

#include <QCoreApplication>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/models/inspection/inspection.h"

namespace tare::ui {
namespace {

class ValueFacts {
  Q_DECLARE_TR_FUNCTIONS(Inspection)

 public:
  ValueFacts(const Knowledge& known, ValueId id)
      : known_(known), model_(*known.model), id_(id), value_(model_.value(id)) {}

  Inspection describe_value() const {
    const TensorPtr tensor = stored_tensor(model_, id_);
    Inspection inspection{kind(), display(value_.name), {general(tensor), reading_nodes()}};
    if (known_.copies && tensor) add_copies(inspection.properties);
    if (tensor) inspection.properties.push_back(extras_section(*tensor->extras));
    return inspection;
  }

 private:
  QString kind() const {
    if (is_weight(model_, id_)) return value_.is_input ? tr("Weight and input") : tr("Weight");
    if (value_.is_input) return tr("Input");
    return value_.is_output() ? tr("Output") : tr("Value");
  }

  PropertySection general(const TensorPtr& tensor) const {
    std::vector<Property> rows{{tr("Name"), text_cell(value_.name), {}, {EditRequest::Kind::name}}};
    if (tensor) {
      rows.push_back({tr("Type"), {display(type_name(tensor->type))}});
      rows.push_back({tr("Shape"), {display(format_dims(tensor->dims))}});
      rows.push_back({tr("Size"), size_cell(tensor->bytes())});
      rows.push_back({tr("Stored"), storage(*tensor)});
    } else {
      rows.push_back(type());
    }
    if (value_.sparse_initializer) {
      rows.push_back({tr("Size"), size_cell(value_.sparse_initializer->bytes())});
      rows.push_back({tr("Stored"), {tr("as a sparse tensor")}});
    }
    if (value_.producer) rows.push_back(node_link(tr("Made by"), model_, value_.producer));
    if (value_.graph != main_graph) rows.push_back(graph_link(tr("Graph"), model_, value_.graph));
    return listed_section(tr("General"), rows);
  }

  Property type() const {
    const QString text = known_.type_text(id_);
    Property row{tr("Type"), text.isEmpty() ? Cell{tr("unknown"), {}, &Theme::muted} : Cell{text}};
    if (has_editable_shape(model_, id_)) row.edit = {EditRequest::Kind::shape};
    return row;
  }

  Cell storage(const Tensor& tensor) const {
    if (tensor.storage == Tensor::Storage::fresh) return {tr("made by an edit")};
    const FileSpan* span = (tensor.typed_data ? tensor.typed_data : tensor.data)->file_span();
    if (span) {
      const QString file = file_name(span->file->path());
      return {tr("in %1").arg(file),
              tr("In %1, %2 from offset %3")
                  .arg(file, exact_size_text(span->length), count_text(span->offset))};
    }
    if (tensor.storage != Tensor::Storage::external) {
      return {tr("in %1").arg(file_name(model_.origin().path))};
    }
    const auto location = std::ranges::find(tensor.external, "location", &Entry::key);
    return {location == tensor.external.end() ? tr("in a data file")
                                              : tr("in %1").arg(display(location->value))};
  }

  PropertySection reading_nodes() const {
    const auto nodes = std::make_shared<std::vector<NodeId>>(readers(model_, id_));
    return {tr("Read by"), nodes->size(), [model = known_.model, nodes](size_t row) {
              const NodeId node = (*nodes)[row];
              return node_link(display(model->node(node).op_type), *model, node);
            }};
  }

  void add_copies(Properties& properties) const {
    for (const CopyGroup& group : known_.copies->groups) {
      const auto self = std::ranges::find(group.copies, id_);
      if (self == group.copies.end()) continue;
      const size_t own_row = self - group.copies.begin();
      // The section holds the knowledge, and so keeps the group alive.
      properties.push_back({group.digest ? tr("Duplicates") : tr("Transposed copy"),
                            group.copies.size() - 1, [known = known_, &group, own_row](size_t row) {
                              const ValueId copy = group.copies[row < own_row ? row : row + 1];
                              const GraphId graph = known.model->value(copy).graph;
                              return known.value_link(display(graph_label(*known.model, graph)),
                                                      copy);
                            }});
    }
  }

  const Knowledge& known_;
  const Model& model_;
  ValueId id_;
  const Value& value_;
};

}  // namespace

Inspection inspect_value(const Knowledge& known, ValueId id) {
  return ValueFacts(known, id).describe_value();
}

}  // namespace tare::ui
