// The preview, pass by pass: each thing that would change, and why. An unticked row is one that
// the passes must keep.
#pragma once

#include <QCoreApplication>

#include "ui/document/optimizer.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

class ChangesModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(ChangesModel)

 public:
  ChangesModel(Optimizer& optimizer, QObject* parent);

  const PreviewPtr& preview() const { return preview_; }
  void set_preview(PreviewPtr preview);
  /// Keeps the rows whose name or reason holds every word, in any case.
  void set_filter(const QString& words);

  const Pass* pass_at(int group) const { return sections_[group].report->pass; }
  /// Not a long list of lesser changes, which would push the other passes out of sight.
  bool starts_open(int group) const;
  /// Nothing for a row that is no node or value of the open model.
  Selection subject_at(const QModelIndex& index) const;

 protected:
  int group_count() const override { return static_cast<int>(sections_.size()); }
  int row_count(int group) const override { return static_cast<int>(sections_[group].rows.size()); }
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  void arrange();
  const Change& change_at(Place place) const { return *sections_[place.group].rows[place.row]; }
  /// Whether its tick stands for the pass's own option `keep`, rather than the keep list.
  bool is_kept_by_name(Place place) const;
  std::optional<Qt::CheckState> tick_of(Place place) const;

  Optimizer& optimizer_;
  PreviewPtr preview_;
  std::vector<Preview::Section> sections_;
  WordFilter filter_;
};

}  // namespace tare::ui
