// A list of properties whose links can be followed and whose editable rows can be opened.
#pragma once

#include "ui/common/row_view.h"
#include "ui/models/inspection/properties_model.h"

namespace tare::ui {

class PropertiesView : public RowView {
  Q_OBJECT

 public:
  explicit PropertiesView(const QString& name);

  /// With `keep_place`, the list stays scrolled as it was.
  void show_properties(Properties properties, bool keep_place = false);

 signals:
  void link_followed(const tare::ui::Selection& target);
  void edit_requested(const tare::ui::EditRequest& request);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  PropertiesView(PropertiesModel* model, const QString& name);

  /// Gives the names the width that those in view need, within limits.
  void fit_names();
  void activate(const Property& property);

  PropertiesModel* model_;
};

}  // namespace tare::ui
