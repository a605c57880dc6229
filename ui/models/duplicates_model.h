// Groups of equal weights with their copies. An unticked copy is one that the passes must keep.
#pragma once

#include <QCoreApplication>

#include "ui/document/optimizer.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class DuplicatesModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(DuplicatesModel)

 public:
  enum Field : uint8_t { name_field, hash_field, tensor_field, copies_field, wasted_field };

  DuplicatesModel(Optimizer& optimizer, QObject* parent);

  void set_copies(std::shared_ptr<const Copies> copies);
  /// Keeps the groups that hold every word, in any case.
  void set_filter(const QString& words);
  void sort(int column, Qt::SortOrder order) override;
  /// A copy, or a group's first.
  ValueId value_at(const QModelIndex& index) const;

 protected:
  int group_count() const override { return static_cast<int>(shown_.size()); }
  int row_count(int group) const override { return static_cast<int>(shown_[group]->copies.size()); }
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  void arrange();
  bool precedes(const CopyGroup& a, const CopyGroup& b) const;
  Qt::CheckState tick_of(std::span<const ValueId> copies) const;
  Cell group_cell(const CopyGroup& group, int column) const;
  Cell copy_cell(ValueId copy, int column) const;

  Optimizer& optimizer_;
  std::shared_ptr<const Copies> copies_;
  std::vector<const CopyGroup*> shown_;
  QStringList words_;
  int sort_column_ = wasted_field;
  Qt::SortOrder sort_order_ = Qt::DescendingOrder;
};

}  // namespace tare::ui
