#include "ui/panels/compare/compare_page.h"

#include <QSplitter>
#include <QStackedLayout>
#include <QTabBar>

#include "core/io/read/reader.h"
#include "ui/common/icons.h"
#include "ui/common/question.h"
#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_session.h"
#include "ui/models/differences_model.h"
#include "ui/panels/compare/linked_graphs.h"
#include "ui/panels/compare/verdict_pane.h"

namespace tare::ui {

ComparePage::ComparePage(Document& document, RunInputs& inputs)
    : document_(document),
      job_(document.jobs(), tr("Comparing")),
      headline_(new ElidedLabel("", Qt::ElideRight)),
      as_opened_button_(new QPushButton(tr("Since Opening"))),
      verify_button_(new QPushButton(icon("success"), tr("Verify"))),
      splitter_(new QSplitter(Qt::Vertical)),
      list_tabs_(new QTabBar),
      verdict_(new VerdictPane(document.jobs(), inputs)),
      differences_(new DifferencesModel(this)),
      layers_(new LayerChangesModel(this)),
      graphs_(new LinkedGraphs(document.jobs())),
      states_(new StateStack(make_content())) {
  fill_with_surface(this);
  QVBoxLayout* column = make_column(this);
  column->addLayout(make_heading());
  column->addWidget(states_, 1);
  connect(&document, &Document::model_changed, this, &ComparePage::follow_model);
  connect(states_, &StateStack::retry_requested, this, [this] { compare_with(other_path_); });
  connect(graphs_, &LinkedGraphs::selection_changed, this,
          [this] { document_.select(graphs_->session(own_side()).document().selection()); });
  connect(verdict_, &VerdictPane::reveal_requested, this,
          [this](const Selection& selection) { graphs_->reveal(original_side(), selection); });
  connect(verdict_, &VerdictPane::changed, this,
          [this] { verify_button_->setText(verdict_->running() ? tr("Stop") : tr("Verify")); });
}

QLayout* ComparePage::make_heading() {
  headline_->setObjectName("compare_headline");
  scale_font(headline_, 1.35);
  as_opened_button_->setObjectName("compare_as_opened");
  as_opened_button_->setToolTip(tr("Show what has changed since the model was opened"));
  connect(as_opened_button_, &QPushButton::clicked, this, [this] { compare_with({}); });
  verify_button_->setObjectName("compare_verify");
  verify_button_->setToolTip(tr("Run both models, and find where their outputs come to differ"));
  connect(verify_button_, &QPushButton::clicked, this, &ComparePage::verify_or_stop);
  auto* choose = new QPushButton(icon("open"), tr("With Another Model…"));
  choose->setObjectName("compare_other");
  connect(choose, &QPushButton::clicked, this, &ComparePage::ask_for_model);
  QHBoxLayout* row = make_row(nullptr, {14, 12, 12, 8}, 8);
  row->addWidget(headline_, 1);
  row->addWidget(verify_button_);
  row->addWidget(as_opened_button_);
  row->addWidget(choose);
  return row;
}

QWidget* ComparePage::make_content() {
  splitter_->setHandleWidth(1);
  splitter_->setChildrenCollapsible(false);
  splitter_->addWidget(graphs_);
  splitter_->addWidget(make_lists());
  splitter_->setSizes({6200, 3800});
  return splitter_;
}

QWidget* ComparePage::make_lists() {
  auto* differences = new RowView(differences_, tr("Differences"));
  differences->setObjectName("differences");
  differences->set_column_widths({0, 0, 12});
  connect(differences_, &DifferencesModel::modelReset, this, [this, differences] {
    if (differences_->rowCount() <= 2) differences->expandToDepth(0);
  });
  connect(differences, &RowView::chosen, this, [this, differences](const QModelIndex& index) {
    if (const Difference* difference = differences_->difference_at(index)) {
      graphs_->reveal(*difference);
    } else {
      differences->expand(index.siblingAtColumn(0));
    }
  });
  auto* layers = new RowView(layers_, tr("Changes by layer"));
  layers->setObjectName("layer_changes");
  layers->set_column_widths({0, 18, 14, 14, 12});
  connect(layers, &RowView::chosen, this, [this](const QModelIndex& index) {
    graphs_->reveal_layer(layers_->layer_at(index).path);
  });

  QLineEdit* filter = make_filter(tr("Filter the lists"));
  filter->setObjectName("compare_filter");
  filter->setMaximumWidth(200);
  connect(filter, &QLineEdit::textChanged, differences_, &DifferencesModel::set_filter);
  connect(filter, &QLineEdit::textChanged, layers_, &LayerChangesModel::set_filter);
  for (RowView* view : {differences, layers}) view->watch_filter(filter);

  list_tabs_->setObjectName("compare_lists");
  list_tabs_->addTab(tr("Differences"));
  list_tabs_->addTab(tr("By Layer"));
  list_tabs_->addTab(tr("Outputs"));
  QHBoxLayout* top = make_row(nullptr, {0, 2, 8, 2}, 4);
  top->addWidget(list_tabs_);
  top->addStretch();
  top->addLayout(make_tools());
  top->addSpacing(2);
  top->addWidget(filter);
  auto* lists = new QWidget;
  auto* stack = new QStackedLayout;
  QVBoxLayout* column = make_column(lists);
  column->addLayout(top);
  column->addLayout(stack, 1);
  stack->addWidget(differences);
  stack->addWidget(layers);
  stack->addWidget(verdict_);
  connect(list_tabs_, &QTabBar::currentChanged, stack, &QStackedLayout::setCurrentIndex);
  return lists;
}

QLayout* ComparePage::make_tools() {
  QHBoxLayout* row = make_row(nullptr, {}, 2);
  const auto add = [&](const char* icon_name, const QString& text, auto run) {
    QToolButton* button = make_icon_button(icon_name, text);
    button->setObjectName(QString("compare_") + icon_name);
    connect(button, &QToolButton::clicked, this, run);
    row->addWidget(button);
  };
  add("expand", tr("Expand all layers"), [this] { graphs_->set_all_open(true); });
  add("collapse", tr("Collapse all layers"), [this] { graphs_->set_all_open(false); });
  add("fit", tr("Fit to view"), [this] { graphs_->fit(); });
  add("swap", tr("Swap left and right"), [this] {
    swapped_ = !swapped_;
    restart();
  });
  return row;
}

void ComparePage::ask_for_model() {
  ask_file_to_open(
      this,
      {tr("Compare With"), from_path(document_.path().parent_path()), tr("ONNX models (*.onnx)")},
      [this](const QString& path) { compare_with(to_path(path)); });
}

void ComparePage::showEvent(QShowEvent*) {
  if (stale_) start();
}

void ComparePage::follow_model(bool fresh) {
  if (!fresh) {
    restart();
    return;
  }
  as_opened_ = document_.model();
  graphs_->set_comparison(nullptr);
  differences_->set_comparison(nullptr);
  layers_->set_comparison(nullptr);
  compare_with({});
}

void ComparePage::compare_with(const std::filesystem::path& path) {
  other_path_ = path;
  other_ = path.empty() ? as_opened_ : nullptr;
  swapped_ = false;
  restart();
}

void ComparePage::restart() {
  job_.drop();
  verdict_->clear();
  verify_button_->setEnabled(false);
  stale_ = true;
  headline_->setText(tr("Compare"));
  headline_->setToolTip({});
  as_opened_button_->setVisible(!other_path_.empty());
  states_->show_message(tr("Comparing…"));
  if (isVisible()) start();
}

void ComparePage::start() {
  stale_ = false;
  if (!document_.model()) return;
  if (other_ == document_.model()) {
    states_->show_message(tr("Nothing has changed since the model was opened"),
                          tr("Apply a fix or an edit to see it here, or choose another model."));
    return;
  }
  job_.start(
      [own = document_.model(), known = other_, path = other_path_,
       side = own_side()](Progress& progress) {
        const Snapshot other = known ? known : read_model(path, progress);
        return side == 0 ? compare(own, other, progress) : compare(other, own, progress);
      },
      [this](const ComparisonPtr& comparison) { show_comparison(comparison); },
      [this](const JobFailure& failure) {
        states_->show_message(tr("The models were not compared"), sentence(failure.message), true);
      });
}

void ComparePage::show_comparison(const ComparisonPtr& comparison) {
  other_ = comparison->sides[1 - own_side()].model;
  std::array<QString, 2> titles;
  titles[own_side()] = other_path_.empty() ? tr("Now") : file_name(document_.path());
  titles[1 - own_side()] = other_path_.empty() ? tr("As opened") : file_name(other_path_);
  if (titles[0] == titles[1]) titles[1 - own_side()] = display(other_path_.string());
  graphs_->set_comparison(comparison, titles);
  differences_->set_comparison(comparison);
  layers_->set_comparison(comparison);

  const uint64_t left = comparison->sides[0].file_bytes;
  const uint64_t right = comparison->sides[1].file_bytes;
  const size_t count = comparison->diff.differences.size();
  const QString verdict = count == 0
                              ? tr("The same graph and weights")
                              : counted_text(count, tr("%1 difference"), tr("%1 differences"));
  const QString change =
      (right < left ? u'−' : u'+') + size_text(std::max(left, right) - std::min(left, right));
  headline_->setText(left == right
                         ? verdict
                         : QString("%1, %2 (%3)").arg(verdict, change, change_text(left, right)));
  headline_->setToolTip(exact_size_text(left) + " → " + exact_size_text(right));
  verify_button_->setEnabled(true);
  states_->show_content();
}

void ComparePage::verify_or_stop() {
  if (verdict_->running()) return verdict_->clear();
  list_tabs_->setCurrentIndex(list_tabs_->count() - 1);
  if (const QList<int> heights = splitter_->sizes(); heights[0] > heights[1])
    splitter_->setSizes({4800, 5200});
  // What was done since opening is known, and so is the error that it may cause.
  if (other_path_.empty()) return verdict_->verify({document_.history()});
  const Snapshot& own = document_.model();
  verdict_->verify({History(own_side() == 0 ? own : other_), own_side() == 0 ? other_ : own});
}

}  // namespace tare::ui
