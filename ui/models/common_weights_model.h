// Groups of equal weights in several models, largest waste first, with their copies.
#pragma once

#include <QCoreApplication>

#include "ui/document/collection.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

class CommonWeightsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(CommonWeightsModel)

 public:
  explicit CommonWeightsModel(QObject* parent);

  void set_common(std::shared_ptr<const CommonWeights> common);
  /// Keeps the groups in which a copy's name and model hold every word, in any case.
  void set_filter(const QString& words);

 protected:
  int group_count() const override { return static_cast<int>(shown_.size()); }
  int row_count(int group) const override { return static_cast<int>(shown_[group]->copies.size()); }
  Cell cell(Place place, int column) const override;

 private:
  void arrange();
  QString name_of(const CopyInModel& copy) const;
  Cell models_cell(const DuplicatesAcross& group) const;

  std::shared_ptr<const CommonWeights> common_;
  /// One for each of its models.
  QStringList labels_;
  std::vector<const DuplicatesAcross*> shown_;
  WordFilter filter_;
};

}  // namespace tare::ui
