#include "ui/panels/measure/culprit_list.h"

#include <QScrollBar>

#include "ui/common/widgets.h"
#include "ui/models/culprits_model.h"

namespace tare::ui {

CulpritList::CulpritList() : CulpritList(new CulpritsModel(nullptr)) {}

CulpritList::CulpritList(CulpritsModel* culprits)
    : RowView(culprits, tr("Where the error arises")), culprits_(culprits) {
  culprits->setParent(this);
  setObjectName("culprits");
  setRootIsDecorated(false);
  set_column_widths({0, 14, 11, 9, 11});
  connect(this, &RowView::chosen, this, [this](const QModelIndex& index) {
    if (const NodeId node = culprits_->culprit_at(index.row()).cause.node) emit node_chosen(node);
  });
}

void CulpritList::show_culprits(std::vector<Culprit> culprits, bool can_spare) {
  // Sparing replaces the list, and the user should not lose their place.
  const int scrolled = verticalScrollBar()->value();
  const int current = currentIndex().row();
  culprits_->set_culprits(std::move(culprits));
  setColumnHidden(CulpritsModel::button_field, !can_spare);
  for (int row = 0; can_spare && row < culprits_->rowCount(); ++row) {
    setIndexWidget(culprits_->index(row, CulpritsModel::button_field),
                   make_spare_button(culprits_->culprit_at(row)));
  }
  setCurrentIndex(culprits_->index(current, 0));
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
}

QWidget* CulpritList::make_spare_button(const Culprit& culprit) {
  auto* button = new QPushButton(culprit.is_spared ? tr("Release") : tr("Spare"));
  button->setAutoDefault(false);
  button->setFocusPolicy(Qt::TabFocus);
  button->setToolTip(culprit.is_spared
                         ? tr("Let lossy passes change this node again")
                         : tr("Leave this node and its weights as they are, and verify again"));
  connect(button, &QPushButton::clicked, this,
          [this, culprit] { emit spare_requested(culprit.cause.name, !culprit.is_spared); });
  auto* cell = new QWidget;
  make_row(cell, {10, 2, 4, 2})->addWidget(button);
  return cell;
}

}  // namespace tare::ui
