// The nodes in which most of a result's error arises, worst first.
#pragma once

#include <QCoreApplication>

#include "ui/document/verify_session.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class CulpritsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(CulpritsModel)

 public:
  /// The last is left empty for a button.
  enum Field { name_field, operator_field, error_field, share_field, button_field };

  explicit CulpritsModel(QObject* parent);

  void set_culprits(std::vector<Culprit> culprits);
  const Culprit& culprit_at(int row) const { return culprits_[row]; }

 protected:
  int group_count() const override;
  Cell cell(Place place, int column) const override;

 private:
  std::vector<Culprit> culprits_;
  /// Of those that are not spared.
  double total_ = 0;
};

}  // namespace tare::ui
