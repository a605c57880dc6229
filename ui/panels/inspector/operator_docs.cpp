#include "ui/panels/inspector/operator_docs.h"

#include <QRegularExpression>
#include <QTextBlock>

namespace tare::ui {
namespace {

/// Many texts are indented as their source code was, which Markdown would show as code.
QString unindented(const std::string& doc) {
  QStringList lines = QString::fromStdString(doc).split('\n');
  static const QRegularExpression visible("\\S");
  qsizetype indent = std::numeric_limits<qsizetype>::max();
  for (const QString& line : lines) {
    if (const qsizetype first = line.indexOf(visible); first >= 0) indent = std::min(indent, first);
  }
  for (QString& line : lines) line = line.mid(indent);
  return lines.join('\n');
}

QString entry(const std::string& name, const QString& remark, const std::string& doc) {
  return QString("**%1**%2 – %3\n\n")
      .arg(QString::fromStdString(name), remark.isEmpty() ? "" : " (" + remark + ")",
           QString::fromStdString(doc).simplified());
}

QString parameters_text(const QString& title, const std::vector<ParameterSchema>& parameters) {
  QString text = parameters.empty() ? "" : "### " + title + "\n\n";
  for (const ParameterSchema& parameter : parameters) {
    QString remark;
    if (parameter.optional) remark = OperatorDocs::tr("optional");
    if (parameter.variadic) remark = OperatorDocs::tr("any number");
    text += entry(parameter.name, remark, parameter.doc);
  }
  return text;
}

QString attributes_text(const std::vector<AttributeSchema>& attributes) {
  QString text = attributes.empty() ? "" : "### " + OperatorDocs::tr("Attributes") + "\n\n";
  for (const AttributeSchema& attribute : attributes) {
    QString remark;
    if (attribute.required) remark = OperatorDocs::tr("required");
    if (!attribute.default_value.empty()) {
      remark = OperatorDocs::tr("default %1").arg(QString::fromStdString(attribute.default_value));
    }
    text += entry(attribute.name, remark, attribute.doc);
  }
  return text;
}

/// Code would otherwise run out of a narrow dock.
void wrap_code(QTextDocument& document) {
  QTextBlockFormat wrapping;
  wrapping.setNonBreakableLines(false);
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor(block).mergeBlockFormat(wrapping);
  }
}

}  // namespace

OperatorDocs::OperatorDocs() {
  setAccessibleName(tr("Operator documentation"));
  setOpenExternalLinks(true);
  document()->setDocumentMargin(10);
}

void OperatorDocs::show_schema(const OperatorSchema& schema) {
  if (std::exchange(shown_, &schema) == &schema) return;
  static const QRegularExpression link(R"(\[([^\]\n]+)\]\([^)\s]+\.md[^)\s]*\))");
  QString text = unindented(schema.doc) + "\n\n" + attributes_text(schema.attributes) +
                 parameters_text(tr("Inputs"), schema.inputs) +
                 parameters_text(tr("Outputs"), schema.outputs) +
                 tr("*As defined since opset %1.*").arg(schema.since_version);
  document()->setMarkdown(text.replace(link, "\\1"),
                          {QTextDocument::MarkdownDialectGitHub, QTextDocument::MarkdownNoHTML});
  wrap_code(*document());
  moveCursor(QTextCursor::Start);
}

}  // namespace tare::ui
