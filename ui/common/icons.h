// The line icons in resources/icons, drawn in the theme's colours at any scale.
#pragma once

#include <QIcon>

#include "ui/common/theme.h"

namespace tare::ui {

/// icon("open") is resources/icons/open.svg. It follows changes of the theme.
QIcon icon(const QString& name, QColor Theme::* colour = &Theme::text);
QIcon application_icon();

/// Makes the paths under ":/" readable, which a static library does not do by itself.
void load_resources();

}  // namespace tare::ui
