#include "ui/models/combination_model.h"

#include "ui/common/text.h"
#include "ui/document/pass_text.h"
#include "ui/models/change_cells.h"

namespace tare::ui {

CombinationModel::CombinationModel(Combiner& combiner, QObject* parent)
    : GroupedModel({{tr("Name")},
                    {tr("Model")},
                    {tr("Change"), false, Qt::ElideRight},
                    {tr("Why"), false, Qt::ElideRight},
                    {tr("Size"), true}},
                   parent),
      combiner_(combiner) {
  connect(&combiner, &Combiner::changed, this, [this] { refresh_cells(); });
}

void CombinationModel::set_preview(CombinationPtr preview) {
  const CombinationPtr still_shown = std::exchange(preview_, std::move(preview));
  arrange();
}

void CombinationModel::set_filter(const QString& words) {
  words_ = words.split(' ', Qt::SkipEmptyParts);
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
      if (change_matches(change, words_)) rows.push_back(&change);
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

Cell CombinationModel::section_cell(const Section& section, int column) {
  const PassReport& report = *section.report;
  switch (column) {
    case name_field:
      return {.text = pass_label(*report.pass), .bold = true};
    case model_field:
      return {file_name(section.outcome->plan.target), {}, &Theme::muted};
    case action_field:
      return {counted_text(report.changes.size(), tr("%1 change"), tr("%1 changes")),
              {},
              &Theme::muted};
    case reason_field:
      return {display(report.pass->summary), {}, &Theme::muted};
    default:
      return saving_cell(report.saved_bytes);
  }
}

Cell CombinationModel::cell(Place place, int column) const {
  if (place.is_group()) return section_cell(sections_[place.group], column);
  const Change& change = *sections_[place.group].rows[place.row];
  switch (column) {
    case name_field:
      return {.text = display(change.name), .tick = tick_of(change)};
    case model_field:
      return {};
    case action_field:
      return action_cell(change);
    case reason_field:
      return {display(change.reason)};
    default:
      return change.bytes > 0 ? size_cell(change.bytes) : Cell();
  }
}

void CombinationModel::set_ticked(Place place, bool ticked) {
  combiner_.set_kept(sections_[place.group].rows[place.row]->name, !ticked);
}

}  // namespace tare::ui
