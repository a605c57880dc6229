// The rows of the Weights table. They are listed, filtered and sorted in the background.
#pragma once

#include "core/report/weights_table.h"
#include "ui/document/size_analysis.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

struct WeightListing {
  AccountsPtr accounts;
  std::shared_ptr<const std::vector<WeightRow>> rows;
  /// Those that match the filter, in order, and their size.
  std::vector<uint32_t> shown;
  uint64_t shown_bytes = 0;
  std::optional<JobFailure> failure;
};

class WeightsModel : public GroupedModel {
  Q_OBJECT

 public:
  WeightsModel(Jobs& jobs, QObject* parent);

  /// May be null. The rows of other accounts go at once.
  void set_accounts(const AccountsPtr& accounts);
  void set_filter(const QString& words);
  void sort(int column, Qt::SortOrder order) override;
  /// Lists the rows again, as after a failure.
  void arrange();

  /// Its rows are null until they are listed.
  const WeightListing& listing() const { return listing_; }
  const WeightRow& row_at(int row) const { return (*listing_.rows)[listing_.shown[row]]; }
  /// Invalid if no row shows it.
  QModelIndex index_of(const Selection& selection) const;

 protected:
  int group_count() const override { return static_cast<int>(listing_.shown.size()); }
  Cell cell(Place place, int column) const override;

 private:
  void show(WeightListing listing);

  Job job_;
  WeightQuery query_;
  WeightListing listing_;
};

/// The weight, or the node whose attribute holds the tensor.
Selection selection_of(const WeightRow& row);

}  // namespace tare::ui
