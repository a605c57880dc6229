#include "ui/models/value_choice_model.h"

#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "ui/common/text.h"

namespace tare::ui {

ValueChoiceModel::ValueChoiceModel(Knowledge known, QObject* parent)
    : GroupedModel({{tr("Value")}, {tr("Type"), false, Qt::ElideRight}}, parent),
      known_(std::move(known)) {
  const Model& model = *known_.model;
  for (const GraphId graph : model.graphs()) {
    if (!model.graph(graph).editable || root_graph(model, graph) != main_graph) continue;
    for (const ValueInfo& input : *model.graph(graph).inputs) all_.push_back(input.value);
    for (const NodeId node : model.nodes(graph))
      all_.insert(all_.end(), model.node(node).outputs.begin(), model.node(node).outputs.end());
  }
  std::erase_if(all_, [&](ValueId value) { return !value || is_weight(model, value); });
  shown_ = all_;
}

QModelIndex ValueChoiceModel::choose(ValueId value) {
  const auto found = std::ranges::find(shown_, value);
  if (found == shown_.end()) return {};
  const int row = static_cast<int>(found - shown_.begin());
  set_ticked({row}, true);
  return index(row, 0);
}

void ValueChoiceModel::set_filter(const QString& text) {
  beginResetModel();
  shown_ = all_;
  std::erase_if(shown_, [&](ValueId value) {
    const QString name = QString::fromStdString(known_.model->value(value).name);
    return !name.contains(text, Qt::CaseInsensitive) && !is_chosen(value);
  });
  endResetModel();
}

Cell ValueChoiceModel::cell(Place place, int column) const {
  const ValueId value = shown_[place.group];
  if (column == 1) return {known_.type_text(value), {}, &Theme::muted};
  const Value& record = known_.model->value(value);
  const std::string graph =
      record.graph == main_graph ? "" : " in " + graph_label(*known_.model, record.graph);
  return {.text = display(record.name + graph),
          .tick = is_chosen(value) ? Qt::Checked : Qt::Unchecked};
}

void ValueChoiceModel::set_ticked(Place place, bool ticked) {
  std::erase(chosen_, shown_[place.group]);
  if (ticked) chosen_.push_back(shown_[place.group]);
  refresh_cells();
}

}  // namespace tare::ui
