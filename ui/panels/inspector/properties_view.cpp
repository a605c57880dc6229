#include "ui/panels/inspector/properties_view.h"

#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QHeaderView>
#include <QMenu>
#include <QScrollBar>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

/// Longer sections start folded, so that those after them can be found.
constexpr int longest_unfolded = 200;
constexpr int pencil_column = 2;

QString whole_text(const Cell& cell) {
  if (!cell.uncut.isEmpty()) return display_lines(cell.uncut.toStdString());
  return cell.text.endsWith(u'…') ? cell.tooltip : cell.text;
}

bool is_editable(const Property& property) {
  return property.edit.kind != EditRequest::Kind::none;
}

}  // namespace

PropertiesView::PropertiesView(const QString& name)
    : PropertiesView(new PropertiesModel(nullptr), name) {}

PropertiesView::PropertiesView(PropertiesModel* model, const QString& name)
    : RowView(model, name), model_(model) {
  model->setParent(this);
  setHeaderHidden(true);
  setIndentation(11);
  setMouseTracking(true);
  setIconSize({14, 14});
  header()->setMinimumSectionSize(0);
  header()->setResizeContentsPrecision(0);
  header()->setSectionResizeMode(1, QHeaderView::Stretch);
  header()->resizeSection(pencil_column, 22);

  connect(this, &RowView::chosen, this, [this](const QModelIndex& index) {
    const Property property = model_->property_at(index);
    if (index.column() == pencil_column || property.link != Selection()) activate(property);
  });
  connect(this, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) {
    const Property property = model_->property_at(index);
    if (index.column() != pencil_column && is_editable(property)) activate(property);
  });
}

void PropertiesView::show_properties(Properties properties, bool keep_place) {
  const int scrolled = keep_place ? verticalScrollBar()->value() : 0;
  model_->set_properties(std::move(properties));
  for (int group = 0; group < model_->rowCount(); ++group) {
    const QModelIndex section = model_->index(group, 0);
    setFirstColumnSpanned(group, {}, true);
    setExpanded(section, model_->rowCount(section) <= longest_unfolded);
  }
  doItemsLayout();
  verticalScrollBar()->setValue(scrolled);
  fit_names();
}

void PropertiesView::activate(const Property& property) {
  if (property.link != Selection()) {
    emit link_followed(property.link);
  } else if (is_editable(property)) {
    emit edit_requested(property.edit);
  }
}

void PropertiesView::resizeEvent(QResizeEvent* event) {
  fit_names();
  RowView::resizeEvent(event);
}

void PropertiesView::fit_names() {
  const int least = 12 * fontMetrics().horizontalAdvance('0');
  header()->resizeSection(0, std::min(std::max(sizeHintForColumn(0) + 6, least), width() / 2));
}

void PropertiesView::mouseMoveEvent(QMouseEvent* event) {
  const QModelIndex index = indexAt(event->pos());
  const Property property = model_->property_at(index);
  const bool acts =
      property.link != Selection() || (index.column() == pencil_column && is_editable(property));
  viewport()->setCursor(acts ? Qt::PointingHandCursor : Qt::ArrowCursor);
  RowView::mouseMoveEvent(event);
}

void PropertiesView::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    activate(model_->property_at(currentIndex()));
  } else {
    RowView::keyPressEvent(event);
  }
}

void PropertiesView::contextMenuEvent(QContextMenuEvent* event) {
  const Property property = model_->property_at(currentIndex());
  if (property.name.isEmpty() && property.value.text.isEmpty()) return;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction(tr("Copy Value"), [value = property.value] {
    QApplication::clipboard()->setText(whole_text(value));
  });
  menu->addAction(tr("Copy Row"), this, &RowView::copy_row);
  if (is_editable(property)) {
    menu->addAction(tr("Edit…"), this, [this, property] { emit edit_requested(property.edit); });
  }
  menu->popup(event->globalPos());
}

}  // namespace tare::ui
