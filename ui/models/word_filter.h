// What the filter above a list matches: text that holds every word, in any case.
#pragma once

#include <QStringList>
#include <algorithm>
#include <string>

namespace tare::ui {

class WordFilter {
 public:
  WordFilter() = default;
  explicit WordFilter(const QString& words) : words_(words.split(' ', Qt::SkipEmptyParts)) {}

  /// An empty one matches everything.
  bool empty() const { return words_.isEmpty(); }

  bool matches(const QString& text) const {
    return std::ranges::all_of(
        words_, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
  }

  bool matches(const std::string& text) const {
    return empty() || matches(QString::fromStdString(text));
  }

 private:
  QStringList words_;
};

}  // namespace tare::ui
