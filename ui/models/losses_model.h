// The weights of one lossy pass, each with its error and its saving. An unticked row is one that
// this pass leaves as it is.
#pragma once

#include "ui/document/optimizer.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

class LossesModel : public GroupedModel {
  Q_OBJECT

 public:
  enum Field : uint8_t {
    name_field,
    reader_field,
    size_field,
    saving_field,
    changed_field,
    lowest_field,
    highest_field,
    error_field,
    largest_error_field,
    reason_field,
  };

  LossesModel(Optimizer& optimizer, QObject* parent);

  /// Either may be null.
  void set_preview(PreviewPtr preview, const Pass* pass);
  const PreviewPtr& preview() const { return preview_; }
  const Pass* pass() const { return pass_; }
  /// Keeps the rows whose name or reader holds every word, in any case.
  void set_filter(const QString& words);
  void sort(int column, Qt::SortOrder order) override;

  /// Those that match the filter, in order.
  const std::vector<const LossRow*>& rows() const { return rows_; }
  void set_all_ticked(bool ticked);
  /// Whether a weight of the pass stays though the user did not untick it.
  bool has_exceptions() const;

 protected:
  int group_count() const override { return static_cast<int>(rows_.size()); }
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  void arrange();
  Cell figure_cell(const LossRow& row, int column) const;

  Optimizer& optimizer_;
  PreviewPtr preview_;
  const Pass* pass_ = nullptr;
  std::vector<const LossRow*> rows_;
  WordFilter filter_;
  int sorted_column_ = error_field;
  Qt::SortOrder order_ = Qt::DescendingOrder;
};

/// A share of one, as in "0.83%".
QString share_text(double share);

}  // namespace tare::ui
