// An editor for each option of the passes that the recipe runs, with what it means. The core checks
// the values, so a wrong one shows as the preview's failure.
#pragma once

#include <QScrollArea>
#include <functional>

#include "ui/document/optimizer.h"

namespace tare::ui {

class PassOptions : public QScrollArea {
  Q_OBJECT

 public:
  explicit PassOptions(Optimizer& optimizer);

  /// Whether a pass that runs has any.
  bool has_options() const;

 private:
  QWidget* make_section(const Pass& pass);
  QWidget* make_entry(const Pass& pass, const PassOption& option);
  QWidget* make_choice(const Pass& pass, const PassOption& option);
  QWidget* make_counter(const Pass& pass, const PassOption& option);
  QWidget* make_slider(const Pass& pass, const PassOption& option);
  QWidget* make_field(const Pass& pass, const PassOption& option);
  /// Calls `show` with the option's value now and whenever that may have changed. What `editor`
  /// signals meanwhile is not the user's doing, and is held back.
  void follow(const Pass& pass, const PassOption& option, QWidget* editor,
              const std::function<void(const QString&)>& show);
  void store(const Pass& pass, const PassOption& option, const QString& value);

  Optimizer& optimizer_;
};

}  // namespace tare::ui
