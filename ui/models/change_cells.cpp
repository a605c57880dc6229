#include "ui/models/change_cells.h"

#include <QCoreApplication>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

struct ChangeText {
  Q_DECLARE_TR_FUNCTIONS(ChangesModel)
};

}  // namespace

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

bool change_matches(const Change& change, const QStringList& words) {
  if (words.isEmpty()) return true;
  const QString text = QString::fromStdString(change.name + '\n' + change.reason);
  return std::ranges::all_of(
      words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

}  // namespace tare::ui
