#include "ui/models/change_cells.h"

#include <QCoreApplication>

#include "ui/common/text.h"
#include "ui/document/pass_text.h"

namespace tare::ui {
namespace {

struct ChangeText {
  Q_DECLARE_TR_FUNCTIONS(ChangesModel)
};

Cell action_cell(const Change& change) {
  const QString subject = display(subject_name(change.subject));
  switch (change.action) {
    case Change::Action::removed:
      return {ChangeText::tr("Remove %1").arg(subject), {}, &Theme::danger};
    case Change::Action::added:
      return {ChangeText::tr("Add %1").arg(subject), {}, &Theme::good};
    case Change::Action::changed:
      return {ChangeText::tr("Change %1").arg(subject), {}, &Theme::warning};
    case Change::Action::moved:
      return {ChangeText::tr("Move %1").arg(subject), {}, &Theme::warning};
    case Change::Action::skipped:
      break;
  }
  return {ChangeText::tr("Keep %1").arg(subject), {}, &Theme::muted};
}

}  // namespace

std::vector<GroupedModel::Column> change_columns(const QString& place_title) {
  return {{ChangeText::tr("Name")},
          {place_title},
          {ChangeText::tr("Change"), false, Qt::ElideRight},
          {ChangeText::tr("Why"), false, Qt::ElideRight},
          {ChangeText::tr("Size"), true}};
}

Cell report_cell(const PassReport& report, int column) {
  switch (column) {
    case ChangeColumn::name:
      return {.text = pass_label(*report.pass), .bold = true};
    case ChangeColumn::action:
      return {counted_text(report.changes.size(), ChangeText::tr("%1 change"),
                           ChangeText::tr("%1 changes")),
              {},
              &Theme::muted};
    case ChangeColumn::reason:
      return {registry_text(report.pass->summary), {}, &Theme::muted};
    case ChangeColumn::bytes:
      return saving_cell(report.saved_bytes);
    default:
      return {};
  }
}

Cell change_cell(const Change& change, int column) {
  switch (column) {
    case ChangeColumn::name:
      return {display(change.name)};
    case ChangeColumn::action:
      return action_cell(change);
    case ChangeColumn::reason:
      return {display(change.reason)};
    case ChangeColumn::bytes:
      return change.bytes > 0 ? size_cell(change.bytes) : Cell();
    default:
      return {};
  }
}

bool change_matches(const Change& change, const WordFilter& filter) {
  return filter.empty() || filter.matches(change.name + '\n' + change.reason);
}

}  // namespace tare::ui
