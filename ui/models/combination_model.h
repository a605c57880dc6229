// The preview of a merge or a share, model by model and pass by pass: each thing that would change,
// and why. An unticked row is a name that the passes must keep.
#pragma once

#include <QCoreApplication>

#include "ui/document/combiner.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

class CombinationModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(CombinationModel)

 public:
  CombinationModel(Combiner& combiner, QObject* parent);

  const CombinationPtr& preview() const { return preview_; }
  void set_preview(CombinationPtr preview);
  /// Keeps the rows whose name or reason holds every word, in any case.
  void set_filter(const QString& words);

 protected:
  int group_count() const override { return static_cast<int>(sections_.size()); }
  int row_count(int group) const override { return static_cast<int>(sections_[group].rows.size()); }
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  struct Section {
    const Outcome* outcome = nullptr;
    const PassReport* report = nullptr;
    std::vector<const Change*> rows;
  };

  void arrange();
  std::vector<const Change*> rows_of(const PassReport& report) const;
  std::optional<Qt::CheckState> tick_of(const Change& change) const;

  Combiner& combiner_;
  CombinationPtr preview_;
  std::vector<Section> sections_;
  WordFilter filter_;
};

}  // namespace tare::ui
