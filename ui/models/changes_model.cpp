#include "ui/models/changes_model.h"

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/document/pass_text.h"
#include "ui/models/change_cells.h"

namespace tare::ui {
namespace {

Cell report_cell(const PassReport& report, int column) {
  switch (column) {
    case ChangesModel::subject_column:
      return {.text = pass_label(*report.pass), .bold = true};
    case ChangesModel::graph_column:
      return {};
    case ChangesModel::action_column:
      return {counted_text(report.changes.size(), ChangesModel::tr("%1 change"),
                           ChangesModel::tr("%1 changes")),
              {},
              &Theme::muted};
    case ChangesModel::reason_column:
      return {registry_text(report.pass->summary), {}, &Theme::muted};
    default:
      return saving_cell(report.saved_bytes);
  }
}

}  // namespace

ChangesModel::ChangesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel({{tr("Name")},
                    {tr("Graph")},
                    {tr("Change"), false, Qt::ElideRight},
                    {tr("Why"), false, Qt::ElideRight},
                    {tr("Size"), true}},
                   parent),
      optimizer_(optimizer) {
  connect(&optimizer, &Optimizer::changed, this, [this] { refresh_cells(); });
}

void ChangesModel::set_preview(PreviewPtr preview) {
  const PreviewPtr still_shown = std::exchange(preview_, std::move(preview));
  arrange();
}

void ChangesModel::set_filter(const QString& words) {
  words_ = words.split(' ', Qt::SkipEmptyParts);
  arrange();
}

void ChangesModel::arrange() {
  beginResetModel();
  sections_ = preview_ ? preview_->sections : std::vector<Preview::Section>();
  if (!words_.isEmpty()) {
    for (Preview::Section& section : sections_) {
      std::erase_if(section.rows,
                    [this](const Change* change) { return !change_matches(*change, words_); });
    }
    std::erase_if(sections_, [](const Preview::Section& section) { return section.rows.empty(); });
  }
  endResetModel();
}

Selection ChangesModel::subject_at(const QModelIndex& index) const {
  if (!index.isValid() || place_of(index).is_group()) return {};
  return subject_of(*preview_->base, change_at(place_of(index)));
}

Cell ChangesModel::cell(Place place, int column) const {
  return place.is_group() ? report_cell(*sections_[place.group].report, column)
                          : change_cell(place, column);
}

bool ChangesModel::is_spared_by_name(Place place) const {
  const Change& change = change_at(place);
  return pass_at(place.group)->fidelity == Fidelity::lossy &&
         !optimizer_.keeps(subject_of(*preview_->base, change)) &&
         !is_kept(preview_->recipe.keep, *preview_->base, subject_of(*preview_->base, change));
}

std::optional<Qt::CheckState> ChangesModel::tick_of(Place place) const {
  const Change& change = change_at(place);
  if (is_spared_by_name(place)) {
    const bool is_choice =
        change.loss || change.action == Change::Action::skipped ||
        (change.subject == Change::Subject::node && change.action == Change::Action::changed);
    const std::optional<bool> spared = optimizer_.spares(*pass_at(place.group), change);
    if (!is_choice || !spared) return std::nullopt;
    return *spared ? Qt::Unchecked : Qt::Checked;
  }
  const Selection subject = subject_of(*preview_->base, change);
  if (subject == Selection() || change.action == Change::Action::added) return std::nullopt;
  if (optimizer_.keeps(subject)) return Qt::Unchecked;
  // While the passes run again, a row that was just ticked is still a skip.
  if (change.action == Change::Action::skipped &&
      !is_kept(preview_->recipe.keep, *preview_->base, subject)) {
    return std::nullopt;
  }
  return Qt::Checked;
}

Cell ChangesModel::change_cell(Place place, int column) const {
  const Change& change = change_at(place);
  switch (column) {
    case subject_column:
      return {.text = display(change.name), .tick = tick_of(place)};
    case graph_column: {
      const Model& model = *preview_->base;
      if (!model.contains(change.graph)) return {};
      return {display(graph_label(model, change.graph)), {}, &Theme::muted};
    }
    case action_column:
      return action_cell(change);
    case reason_column:
      return {display(change.reason)};
    default:
      return change.bytes > 0 ? size_cell(change.bytes) : Cell();
  }
}

void ChangesModel::set_ticked(Place place, bool ticked) {
  if (is_spared_by_name(place)) {
    optimizer_.set_spared(*pass_at(place.group), {change_at(place).name}, !ticked);
  } else {
    optimizer_.set_kept({subject_of(*preview_->base, change_at(place))}, !ticked);
  }
}

}  // namespace tare::ui
