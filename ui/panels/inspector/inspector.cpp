#include "ui/panels/inspector/inspector.h"

#include <QTabWidget>

#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/costs.h"
#include "ui/panels/inspector/operator_docs.h"
#include "ui/panels/inspector/properties_view.h"
#include "ui/panels/inspector/range_pane.h"
#include "ui/panels/inspector/weight_panes.h"

namespace tare::ui {
namespace {

const Mark* find_mark(const Marks& marks, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection); node && marks.nodes.contains(*node)) {
    return &marks.nodes.at(*node);
  }
  const auto* value = std::get_if<ValueId>(&selection);
  return value && marks.values.contains(*value) ? &marks.values.at(*value) : nullptr;
}

}  // namespace

Inspector::Inspector(Document& document, DuplicateScan& scan, Costs& costs, RunInputs& inputs)
    : document_(document),
      scan_(scan),
      costs_(costs),
      kind_(make_label({}, "muted")),
      title_(new ElidedLabel),
      edit_(make_icon_button("edit", tr("Edit the selection"))),
      tabs_(new QTabWidget),
      details_(new PropertiesView(tr("Details of the selection"))),
      docs_(new OperatorDocs),
      statistics_(new StatisticsPane(document.jobs())),
      heat_map_(new HeatMapPane(document.jobs())),
      values_(new ValuesPane(document.jobs())),
      range_(new RangePane(document.jobs(), inputs)) {
  fill_with_surface(this);
  details_->setObjectName("details");
  tabs_->setObjectName("inspector_tabs");
  tabs_->addTab(details_, tr("Details"));
  tabs_->addTab(docs_, tr("Documentation"));
  tabs_->addTab(statistics_, tr("Statistics"));
  tabs_->addTab(heat_map_, tr("Heat Map"));
  tabs_->addTab(values_, tr("Values"));
  tabs_->setTabToolTip(tabs_->addTab(range_, tr("Range")),
                       tr("Run the model, and show what this value holds"));
  QVBoxLayout* column = make_column(this);
  column->addLayout(make_heading());
  column->addWidget(tabs_, 1);

  soon_.setSingleShot(true);
  connect(&soon_, &QTimer::timeout, this, &Inspector::show_selection);
  const auto schedule = [this] { soon_.start(0); };
  connect(&document, &Document::model_changed, this, schedule);
  connect(&document, &Document::file_changed, this, schedule);
  connect(&document, &Document::selection_changed, this, schedule);
  connect(&document, &Document::marks_changed, this, schedule);
  connect(&document, &Document::figures_changed, this, schedule);
  connect(&document, &Document::types_changed, this, schedule);
  connect(&scan, &DuplicateScan::changed, this, schedule);
  connect(&costs, &Costs::changed, this, schedule);
  connect(details_, &PropertiesView::link_followed, &document, &Document::reveal);
  connect(details_, &PropertiesView::edit_requested, this, &Inspector::edit_requested);
}

void Inspector::set_edit_menu(QMenu* menu) {
  edit_->setMenu(menu);
}

QLayout* Inspector::make_heading() {
  title_->setObjectName("inspector_title");
  scale_font(title_, 1.1);
  edit_->setPopupMode(QToolButton::InstantPopup);
  QHBoxLayout* row = make_row(nullptr, {10, 5, 4, 1}, 8);
  row->addWidget(title_);
  row->addWidget(kind_);
  row->addStretch();
  row->addWidget(edit_);
  return row;
}

void Inspector::show_selection() {
  const Selection& selection = document_.selection();
  Inspection inspection;
  if (document_.model()) {
    inspection = inspect({document_.model(), document_.types(), scan_.result(), document_.path()},
                         selection);
    if (costs_.now()) inspection.properties.push_back(cost_section(*costs_.now(), selection));
    inspection.properties.insert(inspection.properties.begin(), measured_section(document_));
    add_preview_mark(inspection.properties);
  }
  kind_->setText(inspection.kind);
  title_->setText(inspection.title);
  details_->show_properties(std::move(inspection.properties), selection == shown_);
  shown_ = selection;
  show_docs();
  show_weight();
  show_range();
}

void Inspector::show_docs() {
  const auto* node = std::get_if<NodeId>(&document_.selection());
  const OperatorSchema* schema = node ? find_schema(*document_.model(), *node) : nullptr;
  if (schema) docs_->show_schema(*schema);
  offer_tab(docs_, schema != nullptr);
}

void Inspector::show_weight() {
  const auto* value = std::get_if<ValueId>(&document_.selection());
  TensorPtr tensor = value ? stored_tensor(*document_.model(), *value) : nullptr;
  if (tensor && (tensor->count() == 0 || tensor->opaque)) tensor = nullptr;
  const TensorPtr numbers = tensor && is_numeric(*tensor) ? tensor : nullptr;
  for (const auto& [pane, shown] : {std::pair(statistics_, numbers), std::pair(heat_map_, numbers),
                                    std::pair(values_, tensor)}) {
    pane->set_tensor(shown);
    offer_tab(pane, shown != nullptr);
  }
}

void Inspector::show_range() {
  const Snapshot& model = document_.model();
  ValueId value = model ? result_of(*model, document_.selection()) : ValueId();
  if (value && is_weight(*model, value)) value = {};
  offer_tab(range_, static_cast<bool>(value));
  range_->set_value(model, value);
}

void Inspector::offer_tab(QWidget* page, bool offered) {
  if (!offered && tabs_->currentWidget() == page) tabs_->setCurrentWidget(details_);
  tabs_->setTabVisible(tabs_->indexOf(page), offered);
}

void Inspector::add_preview_mark(Properties& properties) const {
  const Mark* mark = find_mark(*document_.marks(), document_.selection());
  if (!mark) return;
  const bool goes = mark->action == Change::Action::removed;
  const Cell reason{display(mark->reason), {}, goes ? &Theme::danger : &Theme::warning};
  properties.insert(
      properties.begin(),
      mark->is_finding
          ? listed_section(tr("Target"), {{tr("Finding"), reason}})
          : listed_section(tr("Preview"), {{goes ? tr("Would go") : tr("Would change"), reason}}));
}

}  // namespace tare::ui
