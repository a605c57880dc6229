#include "ui/common/text.h"

#include <QCoreApplication>
#include <QFile>
#include <QStringList>

#include "core/base/text.h"

namespace tare::ui {

QString display(std::string_view text) {
  return QString::fromStdString(printable(text));
}

QString display_lines(std::string_view text) {
  QStringList lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines << display(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines.join('\n');
}

QString plain_tooltip(const QString& text) {
  constexpr qsizetype longest = 2000;
  constexpr qsizetype longest_unwrapped = 100;
  if (text.isEmpty()) return {};
  const QString shown = text.size() > longest ? text.left(longest) + u'…' : text;
  const bool wraps = std::ranges::any_of(
      shown.split('\n'), [](const QString& line) { return line.size() > longest_unwrapped; });
  return QString("<p style='white-space:%1'>%2</p>")
      .arg(wraps ? "pre-wrap" : "pre", shown.toHtmlEscaped());
}

QString menu_text(QString text) {
  return text.replace('&', "&&");
}

QString sentence(const QString& clause) {
  if (clause.isEmpty()) return {};
  // A clause may open with the name of a file or a value, whose case matters.
  const QString first_word = clause.section(' ', 0, 0);
  const bool is_word = std::ranges::all_of(first_word, [](QChar c) { return c.isLower(); });
  const QString text = is_word ? clause.front().toUpper() + clause.mid(1) : clause;
  return QStringView(u".?!").contains(text.back()) ? text : text + '.';
}

QString size_text(uint64_t bytes) {
  return QString::fromStdString(format_bytes(bytes));
}

QString exact_size_text(uint64_t bytes) {
  return counted_text(bytes, QCoreApplication::translate("Text", "%1 byte"),
                      QCoreApplication::translate("Text", "%1 bytes"));
}

QString count_text(uint64_t count) {
  return QString::fromStdString(format_count(count));
}

QString counted_text(uint64_t count, const QString& one, const QString& many) {
  return (count == 1 ? one : many).arg(count_text(count));
}

QString change_text(uint64_t before, uint64_t after) {
  return QString::fromStdString(format_change(before, after)).replace('-', u'−');
}

QString from_path(const std::filesystem::path& path) {
  return QFile::decodeName(path.c_str());
}

std::filesystem::path to_path(const QString& path) {
  return QFile::encodeName(path).toStdString();
}

QString file_name(const std::filesystem::path& path) {
  return display(path.filename().string());
}

}  // namespace tare::ui
