#include "ui/models/combination_model.h"

#include "ui/common/text.h"
#include "ui/models/change_cells.h"

namespace tare::ui {

CombinationModel::CombinationModel(Combiner& combiner, QObject* parent)
    : GroupedModel(change_columns(tr("Model")), parent), combiner_(combiner) {
  connect(&combiner, &Combiner::changed, this, [this] { refresh_cells(); });
}

void CombinationModel::set_preview(CombinationPtr preview) {
  const CombinationPtr still_shown = std::exchange(preview_, std::move(preview));
  arrange();
}

void CombinationModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

void CombinationModel::arrange() {
  beginResetModel();
  sections_.clear();
  for (const Outcome& outcome : preview_ ? preview_->outcomes : std::span<const Outcome>()) {
    for (const PassReport& report : outcome.passes) {
      Section section{&outcome, &report, rows_of(report)};
      if (!section.rows.empty()) sections_.push_back(std::move(section));
    }
  }
  endResetModel();
}

/// A row that is unticked turns from a change into a skip, and must keep its place.
std::vector<const Change*> CombinationModel::rows_of(const PassReport& report) const {
  std::vector<const Change*> rows;
  for (const std::vector<Change>* changes : {&report.changes, &report.skips}) {
    for (const Change& change : *changes) {
      if (change_matches(change, filter_)) rows.push_back(&change);
    }
  }
  std::ranges::stable_sort(rows, {}, [this](const Change* change) {
    const bool left_alone =
        change->action == Change::Action::skipped && !combiner_.keeps(change->name);
    return std::tuple(left_alone, ~change->bytes, change->node, change->value);
  });
  return rows;
}

std::optional<Qt::CheckState> CombinationModel::tick_of(const Change& change) const {
  if (combiner_.keeps(change.name)) return Qt::Unchecked;
  const bool is_named = change.subject == Change::Subject::weight ||
                        (change.subject == Change::Subject::node && !change.name.empty());
  const bool can_be_kept =
      change.action != Change::Action::added && change.action != Change::Action::skipped;
  return is_named && can_be_kept ? std::optional(Qt::Checked) : std::nullopt;
}

Cell CombinationModel::cell(Place place, int column) const {
  const Section& section = sections_[place.group];
  if (place.is_group()) {
    return column == ChangeColumn::place
               ? Cell{file_name(section.outcome->plan.target), {}, &Theme::muted}
               : report_cell(*section.report, column);
  }
  const Change& change = *section.rows[place.row];
  Cell shown = change_cell(change, column);
  if (column == ChangeColumn::name) shown.tick = tick_of(change);
  return shown;
}

void CombinationModel::set_ticked(Place place, bool ticked) {
  combiner_.set_kept(sections_[place.group].rows[place.row]->name, !ticked);
}

}  // namespace tare::ui
