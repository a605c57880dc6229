// The nodes in which an error arises, each with a button that spares it.
#pragma once

#include "ui/common/row_view.h"
#include "ui/document/verify_session.h"

namespace tare::ui {

class CulpritsModel;

class CulpritList : public RowView {
  Q_OBJECT

 public:
  CulpritList();

  void show_culprits(std::vector<Culprit> culprits, bool can_spare);

 signals:
  void node_chosen(tare::NodeId node);
  void spare_requested(const std::string& name, bool spared);

 private:
  explicit CulpritList(CulpritsModel* culprits);

  QWidget* make_spare_button(const Culprit& culprit);

  CulpritsModel* culprits_;
};

}  // namespace tare::ui
