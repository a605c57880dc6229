#include "ui/shell/help.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFile>
#include <QFontDatabase>
#include <QMenuBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTextBrowser>

#include "core/base/version.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

QString table_row(const QString& left, const QString& right) {
  return QString("<tr><td>%1</td><td align=right>%2</td></tr>")
      .arg(left.toHtmlEscaped(), right.toHtmlEscaped());
}

QString titled_table(const QString& title, const QString& rows) {
  if (rows.isEmpty()) return {};
  return QString("<h4>%1</h4><table width=100% cellpadding=2>%2</table>").arg(title, rows);
}

QString shortcut_rows(const QMenu& menu) {
  QString rows;
  for (const QAction* action : menu.actions()) {
    if (const QMenu* inner = action->menu()) rows += shortcut_rows(*inner);
    if (action->shortcut().isEmpty()) continue;
    rows += table_row(action->iconText().remove(u'…'),
                      action->shortcut().toString(QKeySequence::NativeText));
  }
  return rows;
}

/// The keys that views handle themselves.
QString view_keys() {
  return titled_table(
             QDialog::tr("In the graph"),
             table_row(QDialog::tr("Select a neighbouring node"), QDialog::tr("Arrows")) +
                 table_row(QDialog::tr("Go to the start or the end"), QDialog::tr("Home, End")) +
                 table_row(QDialog::tr("Pan"), QDialog::tr("Page Up, Page Down")) +
                 table_row(QDialog::tr("Open or fold a layer"), QDialog::tr("Enter")) +
                 table_row(QDialog::tr("Fold the layer around"), QDialog::tr("Backspace")) +
                 table_row(QDialog::tr("Select nothing"), QDialog::tr("Esc"))) +
         titled_table(QDialog::tr("In lists and charts"),
                      table_row(QDialog::tr("Go to the chosen item"), QDialog::tr("Enter")) +
                          table_row(QDialog::tr("Tick or untick a row"), QDialog::tr("Space")));
}

QString library_rows() {
  const std::vector<std::pair<QString, const char*>> libraries{
      {QString("Qt %1").arg(qVersion()), "LGPL-3.0"},
      {"QCustomPlot", "GPL-3.0-or-later"},
      {"ONNX", "Apache-2.0"},
      {"ONNX Runtime", "MIT"},
      {"Protocol Buffers", "BSD-3-Clause"},
      {"Abseil", "Apache-2.0"},
      {"Highway", "Apache-2.0"},
      {"xxHash", "BSD-2-Clause"},
      {"zlib", "Zlib"},
      {"libzip", "BSD-3-Clause"},
      {"libjpeg-turbo", "IJG and BSD-3-Clause"},
      {"libpng", "libpng-2.0"},
      {"libexif", "LGPL-2.1-or-later"},
      {"libsndfile", "LGPL-2.1-or-later"},
      {"{fmt}", "MIT"},
      {"JSON for Modern C++", "MIT"},
      {"CLI11", "BSD-3-Clause"}};
  QString rows;
  for (const auto& [name, licence] : libraries) rows += table_row(name, licence);
  return rows;
}

QTextBrowser* make_page(const QString& name, const QString& html = {}) {
  auto* page = new QTextBrowser;
  page->setAccessibleName(name);
  page->document()->setDocumentMargin(12);
  page->setHtml(html);
  return page;
}

QTextBrowser* make_licence_page(const QString& name) {
  QTextBrowser* page = make_page(name);
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setPointSizeF(page->font().pointSizeF() * 0.9);
  page->document()->setDefaultFont(font);
  QFile file(QString(":/licences/%1.txt").arg(name));
  if (file.open(QIODevice::ReadOnly)) page->setPlainText(QString::fromUtf8(file.readAll()));
  return page;
}

void show_in_dialog(QWidget* parent, const QString& title, QWidget* content, int digits) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QVBoxLayout* column = make_column(dialog, {12, 12, 12, 12}, 10);
  column->addWidget(content);
  column->addWidget(buttons);
  dialog->resize(digits * dialog->fontMetrics().horizontalAdvance('0'),
                 std::min(580, parent->height()));
  dialog->show();
}

}  // namespace

void show_shortcuts(QWidget* parent, const QMenuBar& menus) {
  QString html;
  for (const QAction* menu : menus.actions()) {
    html += titled_table(menu->iconText(), shortcut_rows(*menu->menu()));
  }
  const QString title = QDialog::tr("Keyboard Shortcuts");
  show_in_dialog(parent, title, make_page(title, html + view_keys()), 56);
}

void show_about(QWidget* parent) {
  QLabel* logo = make_label();
  logo->setPixmap(application_icon().pixmap(48));
  QLabel* name = make_label(QDialog::tr("Tare %1").arg(display(version())));
  scale_font(name, 1.5);
  QVBoxLayout* words = make_column();
  words->addWidget(name);
  words->addWidget(make_label(QDialog::tr("Inspects and optimizes ONNX models."), "muted"));
  QHBoxLayout* heading = make_row(nullptr, {4, 4, 4, 4}, 12);
  heading->addWidget(logo);
  heading->addLayout(words, 1);

  const QString terms = QDialog::tr(
      "<p>The window is free software under the GNU General Public License, version 3 or later, "
      "and comes with no warranty. The core and the command line are under the Apache "
      "License 2.0.</p>");
  const QString title = QDialog::tr("Licences");
  auto* tabs = new QTabWidget;
  tabs->tabBar()->setAccessibleName(title);
  tabs->addTab(make_page(title, terms + titled_table(QDialog::tr("Built with"), library_rows())),
               title);
  for (const char* licence : {"GPL-3.0-or-later", "Apache-2.0"}) {
    tabs->addTab(make_licence_page(licence), licence);
  }

  auto* content = new QWidget;
  QVBoxLayout* column = make_column(content, {}, 6);
  column->addLayout(heading);
  column->addWidget(tabs, 1);
  show_in_dialog(parent, QDialog::tr("About Tare"), content, 80);
}

}  // namespace tare::ui
