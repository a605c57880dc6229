#include "ui/panels/precision/budget_pane.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <cmath>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/precision/curve_chart.h"

namespace tare::ui {
namespace {

constexpr double megabyte = 1e6;
constexpr int node_role = Qt::UserRole;

}  // namespace

SizeField::SizeField(Document& document, Optimizer& optimizer, const QString& name)
    : megabytes_(new QDoubleSpinBox) {
  megabytes_->setObjectName(name + "_size");
  megabytes_->setAccessibleName(tr("The size to fit in"));
  megabytes_->setRange(0.001, 1e6);
  megabytes_->setDecimals(3);
  megabytes_->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
  megabytes_->setSuffix(tr(" MB"));
  auto* button = new QPushButton(tr("Fit in"));
  button->setObjectName(name);
  button->setToolTip(tr("Run the model, and find the precisions of least error for this size"));
  QHBoxLayout* row = make_row(this, {}, 6);
  row->addWidget(button);
  row->addWidget(megabytes_);

  const auto choose = [this, &optimizer] {
    megabytes_->interpretText();
    optimizer.set_budget(
        {SizeLimit{static_cast<uint64_t>(std::llround(megabytes_->value() * megabyte))}});
    emit chosen();
  };
  connect(button, &QPushButton::clicked, this, choose);
  connect(megabytes_->findChild<QLineEdit*>(), &QLineEdit::returnPressed, this, choose);
  connect(&document, &Document::model_changed, this, [this, &document](bool fresh) {
    if (fresh && document.model())
      megabytes_->setValue(static_cast<double>(document.model()->origin().file_bytes()) / 5 /
                           megabyte);
  });
  connect(&optimizer, &Optimizer::changed, this, [this, &optimizer] {
    const std::optional<SizeLimit>& size = optimizer.recipe().budget.size;
    if (size && size->bytes > 0 && !megabytes_->hasFocus())
      megabytes_->setValue(static_cast<double>(size->bytes) / megabyte);
  });
}

BudgetPane::BudgetPane(Document& document, Optimizer& optimizer)
    : chart_(new CurveChart), weights_(new QTreeWidget) {
  weights_->setObjectName("precisions");
  weights_->setAccessibleName(tr("Each weight's bits and share of the error"));
  weights_->setHeaderLabels({tr("Layer"), tr("Bits"), tr("Share of the error")});
  weights_->setRootIsDecorated(false);
  weights_->setUniformRowHeights(true);
  weights_->setTextElideMode(Qt::ElideMiddle);
  weights_->header()->setStretchLastSection(false);
  weights_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  weights_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  QVBoxLayout* column = make_column(this, {}, 4);
  column->addWidget(chart_, 1);
  column->addWidget(weights_, 1);

  connect(chart_, &CurveChart::picked, this, [this, &optimizer](size_t item) {
    // A little room keeps the smallest point within reach, since points are estimates.
    constexpr uint64_t step = 1000;
    optimizer.set_budget({SizeLimit{(chart_->bytes_at(item) / step + 1) * step}});
    emit chosen();
  });
  const auto node_of = [](const QTreeWidgetItem* item) {
    return NodeId{item->data(0, node_role).toUInt()};
  };
  connect(weights_, &QTreeWidget::itemClicked, this,
          [&document, node_of](const QTreeWidgetItem* item) {
            if (document.model()->contains(node_of(item))) document.select(node_of(item));
          });
  connect(weights_, &QTreeWidget::itemActivated, this,
          [&document, node_of](const QTreeWidgetItem* item) {
            if (document.model()->contains(node_of(item))) document.reveal(node_of(item));
          });
}

void BudgetPane::show_preview(const PreviewPtr& preview) {
  if (std::exchange(preview_, preview) == preview) return;
  weights_->clear();
  if (!preview || !preview->outcome.precision) return;
  const PrecisionReport& report = *preview->outcome.precision;
  chart_->setVisible(!report.curve.empty());
  chart_->set_curve(report.curve,
                    {preview->outcome.after.file_bytes, report.predicted_error.value_or(0)});

  std::map<const WeightPrecision*, NodeId> nodes;
  for (NodeId node{0};
       const WeightPrecision* weight : precision_by_node(*preview->base, preview->outcome)) {
    nodes.try_emplace(weight, node);
    ++node.index;
  }
  std::vector<const WeightPrecision*> rows;
  rows.reserve(report.weights.size());
  for (const WeightPrecision& weight : report.weights) rows.push_back(&weight);
  std::ranges::stable_sort(rows, std::greater(), &WeightPrecision::error_share);
  for (const WeightPrecision* weight : rows) {
    auto* item = new QTreeWidgetItem(
        weights_, {display(weight->layer.empty() ? weight->name : weight->layer),
                   QString::number(weight->bits),
                   weight->error_share ? QString("%1%").arg(100 * *weight->error_share, 0, 'f', 1)
                                       : QString()});
    item->setData(0, node_role, nodes[weight].index);
    item->setToolTip(0, plain_tooltip(display(weight->name)));
    for (const int column : {1, 2})
      item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  }
}

}  // namespace tare::ui
