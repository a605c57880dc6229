#include "ui/models/duplicates_model.h"

#include "core/ir/queries.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

Cell readers_cell(const Model& model, ValueId value) {
  constexpr size_t most_named = 20;
  const std::vector<Use>& uses = model.value(value).uses;
  if (uses.empty()) return {DuplicatesModel::tr("no readers"), {}, &Theme::muted};
  QStringList names;
  for (const Use& use : std::span(uses).first(std::min(uses.size(), most_named))) {
    names << display(node_label(model, use.node));
  }
  const QString text =
      uses.size() == 1
          ? names.front()
          : DuplicatesModel::tr("%1 and %2 more").arg(names.front(), count_text(uses.size() - 1));
  if (uses.size() > most_named) names << "…";
  return {text, names.join('\n'), &Theme::muted};
}

}  // namespace

DuplicatesModel::DuplicatesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel({{tr("Weight")},
                    {tr("Hash / graph")},
                    {tr("Type and shape / readers")},
                    {tr("Copies"), true},
                    {tr("Wasted"), true}},
                   parent),
      optimizer_(optimizer) {
  connect(&optimizer, &Optimizer::changed, this, [this] { refresh_cells(); });
}

void DuplicatesModel::set_copies(std::shared_ptr<const Copies> copies) {
  const auto still_shown = std::exchange(copies_, std::move(copies));
  arrange();
}

void DuplicatesModel::set_filter(const QString& words) {
  words_ = words.toLower().split(' ', Qt::SkipEmptyParts);
  arrange();
}

void DuplicatesModel::sort(int column, Qt::SortOrder order) {
  sort_column_ = column;
  sort_order_ = order;
  arrange();
}

ValueId DuplicatesModel::value_at(const QModelIndex& index) const {
  const Place place = place_of(index);
  return shown_[place.group]->copies[std::max(place.row, 0)];
}

void DuplicatesModel::arrange() {
  beginResetModel();
  shown_.clear();
  for (const CopyGroup& group : copies_ ? copies_->groups : std::span<const CopyGroup>()) {
    const auto has = [&](const QString& word) { return group.search_text.contains(word); };
    if (std::ranges::all_of(words_, has)) shown_.push_back(&group);
  }
  std::ranges::stable_sort(shown_, [this](const CopyGroup* a, const CopyGroup* b) {
    return sort_order_ == Qt::AscendingOrder ? precedes(*a, *b) : precedes(*b, *a);
  });
  endResetModel();
}

bool DuplicatesModel::precedes(const CopyGroup& a, const CopyGroup& b) const {
  switch (sort_column_) {
    case name_field:
      return &a < &b;  // The scan has them in that order.
    case hash_field:
      return a.digest < b.digest;
    case tensor_field:
      return std::tie(a.tensor->type, a.tensor->dims) < std::tie(b.tensor->type, b.tensor->dims);
    case copies_field:
      return a.copies.size() < b.copies.size();
    default:
      return a.wasted_bytes() < b.wasted_bytes();
  }
}

Cell DuplicatesModel::cell(Place place, int column) const {
  const CopyGroup& group = *shown_[place.group];
  return place.is_group() ? group_cell(group, column) : copy_cell(group.copies[place.row], column);
}

Qt::CheckState DuplicatesModel::tick_of(std::span<const ValueId> copies) const {
  if (optimizer_.recipe().keep.empty()) return Qt::Checked;
  const auto kept = std::ranges::count_if(copies, [&](ValueId id) { return optimizer_.keeps(id); });
  if (kept == 0) return Qt::Checked;
  return kept == std::ssize(copies) ? Qt::Unchecked : Qt::PartiallyChecked;
}

Cell DuplicatesModel::group_cell(const CopyGroup& group, int column) const {
  constexpr qsizetype hash_digits = 12;
  switch (column) {
    case name_field:
      return {.text = display(copies_->model->value(group.copies.front()).name),
              .tick = tick_of(group.copies)};
    case hash_field: {
      if (!group.digest) return {tr("transposed"), tr("One is the transpose of the other")};
      const QString hash = QString::fromStdString(group.digest->hex());
      return {hash.left(hash_digits), tr("XXH3-128 %1").arg(hash), &Theme::muted};
    }
    case tensor_field:
      return {display(describe(*group.tensor))};
    case copies_field:
      return {count_text(group.copies.size())};
    default:
      return size_cell(group.wasted_bytes());
  }
}

Cell DuplicatesModel::copy_cell(ValueId copy, int column) const {
  const Model& model = *copies_->model;
  switch (column) {
    case name_field:
      return {.text = display(model.value(copy).name), .tick = tick_of({&copy, 1})};
    case hash_field:
      return {display(graph_label(model, model.value(copy).graph)), {}, &Theme::muted};
    case tensor_field:
      return readers_cell(model, copy);
    default:
      return {};
  }
}

void DuplicatesModel::set_ticked(Place place, bool ticked) {
  const std::vector<ValueId>& copies = shown_[place.group]->copies;
  optimizer_.set_kept(place.is_group() ? std::vector<Selection>(copies.begin(), copies.end())
                                       : std::vector<Selection>{copies[place.row]},
                      !ticked);
}

}  // namespace tare::ui
