// The lists of a comparison: the differences, grouped by what happened, and the layers.
#pragma once

#include "ui/document/comparison.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

class DifferencesModel : public GroupedModel {
  Q_OBJECT

 public:
  explicit DifferencesModel(QObject* parent);

  /// May be null.
  void set_comparison(ComparisonPtr comparison);
  void set_filter(const QString& words);
  /// Null for a group's own row.
  const Difference* difference_at(const QModelIndex& index) const;

 protected:
  int group_count() const override { return static_cast<int>(groups_.size()); }
  int row_count(int group) const override { return static_cast<int>(groups_[group].rows.size()); }
  Cell cell(Place place, int column) const override;

 private:
  struct Group {
    std::vector<const Difference*> rows;
    int64_t bytes = 0;
  };

  void arrange();
  static Cell title_cell(const Group& group);

  ComparisonPtr comparison_;
  WordFilter filter_;
  std::vector<Group> groups_;
};

class LayerChangesModel : public GroupedModel {
  Q_OBJECT

 public:
  explicit LayerChangesModel(QObject* parent);

  void set_comparison(ComparisonPtr comparison);
  void set_filter(const QString& words);
  const LayerDifference& layer_at(const QModelIndex& index) const { return *rows_[index.row()]; }

 protected:
  int group_count() const override { return static_cast<int>(rows_.size()); }
  Cell cell(Place place, int column) const override;

 private:
  void arrange();

  ComparisonPtr comparison_;
  WordFilter filter_;
  std::vector<const LayerDifference*> rows_;
};

}  // namespace tare::ui
