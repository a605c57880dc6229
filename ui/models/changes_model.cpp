#include "ui/models/changes_model.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/models/change_cells.h"

namespace tare::ui {

ChangesModel::ChangesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel(change_columns(tr("Graph")), parent), optimizer_(optimizer) {
  connect(&optimizer, &Optimizer::changed, this, [this] { refresh_cells(); });
}

void ChangesModel::set_preview(PreviewPtr preview) {
  const PreviewPtr still_shown = std::exchange(preview_, std::move(preview));
  arrange();
}

void ChangesModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

void ChangesModel::arrange() {
  beginResetModel();
  sections_ = preview_ ? preview_->sections : std::vector<Preview::Section>();
  if (!filter_.empty()) {
    for (Preview::Section& section : sections_) {
      std::erase_if(section.rows,
                    [this](const Change* change) { return !change_matches(*change, filter_); });
    }
    std::erase_if(sections_, [](const Preview::Section& section) { return section.rows.empty(); });
  }
  endResetModel();
}

bool ChangesModel::starts_open(int group) const {
  constexpr int most_rows_of_a_short_list = 10;
  const auto saving = [](const Preview::Section& section) { return section.report->saved_bytes; };
  return !filter_.empty() || row_count(group) <= most_rows_of_a_short_list ||
         &sections_[group] == &*std::ranges::max_element(sections_, {}, saving);
}

Selection ChangesModel::subject_at(const QModelIndex& index) const {
  if (!index.isValid() || place_of(index).is_group()) return {};
  return subject_of(*preview_->base, change_at(place_of(index)));
}

Cell ChangesModel::cell(Place place, int column) const {
  if (place.is_group()) return report_cell(*sections_[place.group].report, column);
  const Change& change = change_at(place);
  const Model& model = *preview_->base;
  if (column == ChangeColumn::place && model.contains(change.graph)) {
    return {display(graph_label(model, change.graph)), {}, &Theme::muted};
  }
  Cell shown = change_cell(change, column);
  if (column == ChangeColumn::name) shown.tick = tick_of(place);
  return shown;
}

bool ChangesModel::is_kept_by_name(Place place) const {
  const Change& change = change_at(place);
  return pass_at(place.group)->fidelity == Fidelity::lossy &&
         !optimizer_.keeps(subject_of(*preview_->base, change)) &&
         !is_kept(preview_->kept, subject_of(*preview_->base, change));
}

std::optional<Qt::CheckState> ChangesModel::tick_of(Place place) const {
  const Change& change = change_at(place);
  if (is_kept_by_name(place)) {
    const bool is_choice =
        change.loss || change.action == Change::Action::skipped ||
        (change.subject == Change::Subject::node && change.action == Change::Action::changed);
    const std::optional<bool> kept = optimizer_.keeps(*pass_at(place.group), change);
    if (!is_choice || !kept) return std::nullopt;
    return *kept ? Qt::Unchecked : Qt::Checked;
  }
  const Selection subject = subject_of(*preview_->base, change);
  if (subject == Selection() || change.action == Change::Action::added) return std::nullopt;
  if (optimizer_.keeps(subject)) return Qt::Unchecked;
  // While the passes run again, a row that was just ticked is still a skip.
  if (change.action == Change::Action::skipped && !is_kept(preview_->kept, subject)) {
    return std::nullopt;
  }
  return Qt::Checked;
}

void ChangesModel::set_ticked(Place place, bool ticked) {
  if (is_kept_by_name(place)) {
    optimizer_.set_kept(*pass_at(place.group), {change_at(place).name}, !ticked);
  } else {
    optimizer_.set_kept({subject_of(*preview_->base, change_at(place))}, !ticked);
  }
}

}  // namespace tare::ui
