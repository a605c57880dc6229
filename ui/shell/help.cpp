#include "ui/shell/help.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QMessageBox>
#include <QTextBrowser>

#include "core/base/version.h"
#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

QString shortcut_rows(const QMenu& menu) {
  QString rows;
  for (const QAction* action : menu.actions()) {
    if (const QMenu* inner = action->menu()) rows += shortcut_rows(*inner);
    if (action->shortcut().isEmpty()) continue;
    rows += QString("<tr><td>%1</td><td align=right>%2</td></tr>")
                .arg(action->iconText().remove(u'…').toHtmlEscaped(),
                     action->shortcut().toString(QKeySequence::NativeText).toHtmlEscaped());
  }
  return rows;
}

}  // namespace

void show_shortcuts(QWidget* parent, const QMenuBar& menus) {
  QString page;
  for (const QAction* menu : menus.actions()) {
    const QString rows = shortcut_rows(*menu->menu());
    if (rows.isEmpty()) continue;
    page += QString("<h4>%1</h4><table width=100% cellpadding=2>%2</table>")
                .arg(menu->iconText(), rows);
  }

  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QDialog::tr("Keyboard Shortcuts"));
  auto* text = new QTextBrowser;
  text->document()->setDocumentMargin(12);
  text->setHtml(page);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QVBoxLayout* column = make_column(dialog, {12, 12, 12, 12}, 10);
  column->addWidget(text);
  column->addWidget(buttons);
  dialog->resize(420, 560);
  dialog->show();
}

void show_about(QWidget* parent) {
  auto* box = new QMessageBox(parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setWindowTitle(QDialog::tr("About Tare"));
  box->setIconPixmap(application_icon().pixmap(64));
  box->setText(QDialog::tr("<h3>Tare %1</h3><p>Inspects and optimizes ONNX models.</p>"
                           "<p>The window is free software under the GNU General Public License, "
                           "version 3 or later, and comes with no warranty. The core and the "
                           "command line are under the Apache License 2.0.</p>"
                           "<p>Built with Qt %2, QCustomPlot, ONNX, Protocol Buffers, xxHash and "
                           "{fmt}.</p>")
                   .arg(display(version()), qVersion()));
  box->open();
}

}  // namespace tare::ui
