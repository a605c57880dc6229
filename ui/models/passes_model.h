// Every registered pass, ticked if the recipe runs it, with what it saves. The groups are what each
// preset adds, then the passes on request, then the lossy ones.
#pragma once

#include "ui/document/optimizer.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class PassesModel : public GroupedModel {
  Q_OBJECT

 public:
  PassesModel(Optimizer& optimizer, QObject* parent);

  /// The last pass that runs, in the order of the list. Invalid if none does.
  QModelIndex last_ticked() const;

 signals:
  /// Other passes were chosen, and not by a tick in this list.
  void passes_replaced();

 protected:
  int group_count() const override { return static_cast<int>(families_.size()); }
  int row_count(int group) const override;
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  struct Family {
    QString title;
    QString hint;
    /// Whether it makes sense to tick them all at once.
    bool has_tick = false;
    std::vector<const Pass*> passes;
  };

  static std::vector<Family> make_families();
  const PassReport* report_of(const Pass* pass) const;
  Cell family_cell(const Family& family, int column) const;
  Cell pass_cell(const Pass& pass, int column) const;
  Cell name_cell(const Pass& pass) const;

  Optimizer& optimizer_;
  std::vector<Family> families_ = make_families();
  std::vector<const Pass*> ticked_;
};

}  // namespace tare::ui
