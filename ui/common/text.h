// Text for widgets. Qt guesses whether a string is markup, and a model can hold any string, so
// whatever comes from a model or a file name goes through one of these.
#pragma once

#include <QString>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace tare::ui {

/// A name on one line, with control characters escaped. For item views, painting and plain labels.
QString display(std::string_view text);
/// As display(), but keeps the line breaks of a longer text.
QString display_lines(std::string_view text);
/// A tooltip that shows `text` as it is, line breaks included. Empty for empty text.
QString plain_tooltip(const QString& text);
/// For menus, buttons and tabs, where an ampersand would mark a shortcut.
QString menu_text(QString text);
/// A clause from the core, with a capital and a full stop.
QString sentence(const QString& clause);

/// "391.4 MB".
QString size_text(uint64_t bytes);
/// "391,221,839 bytes".
QString exact_size_text(uint64_t bytes);
/// "24,606".
QString count_text(uint64_t count);
/// Chooses between two translated forms, and puts the count in place of %1.
QString counted_text(uint64_t count, const QString& one, const QString& many);
/// "−70%", with a real minus sign.
QString change_text(uint64_t before, uint64_t after);

QString from_path(const std::filesystem::path& path);
std::filesystem::path to_path(const QString& path);
/// The last part of a path, for display.
QString file_name(const std::filesystem::path& path);

}  // namespace tare::ui
