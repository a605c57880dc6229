#include "ui/graph/search_bar.h"

#include <QApplication>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/graph/search_results.h"

namespace tare::ui {

SearchBar::SearchBar(GraphSession& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      index_job_(session.document().jobs(), tr("Preparing the search")),
      search_job_(session.document().jobs()),
      results_(new SearchResults(this)) {
  build();
  hide();
  connect(&session, &GraphSession::scene_changed, this, &SearchBar::follow_model);
  connect(&session, &GraphSession::appearance_changed, this, &SearchBar::follow_model);
  connect(field_, &QLineEdit::textChanged, this, &SearchBar::search);
  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection& chosen) {
            if (!chosen.empty()) session_.reveal(results_->subject(chosen.front().top()));
          });
  connect(list_, &QListView::doubleClicked, this, &SearchBar::accept);
}

void SearchBar::build() {
  setObjectName("search_bar");
  setFixedWidth(290);
  field_ = new QLineEdit;
  field_->setPlaceholderText(tr("Name, operator, attribute, type, shape"));
  field_->setAccessibleName(tr("Search the graph"));
  field_->installEventFilter(this);
  auto* close = new QToolButton;
  close->setIcon(icon("close"));
  close->setToolTip(tr("Close the search (Esc)"));
  close->setAccessibleName(tr("Close the search"));
  close->setAutoRaise(true);
  connect(close, &QToolButton::clicked, this, &SearchBar::close_bar);
  auto* top = new QHBoxLayout;
  top->addWidget(field_);
  top->addWidget(close);

  auto* filters = new QHBoxLayout;
  const std::array names{tr("Nodes"), tr("Values"), tr("Weights")};
  for (size_t i = 0; i < kinds_.size(); ++i) {
    kinds_[i] = new QToolButton;
    kinds_[i]->setText(names[i]);
    kinds_[i]->setCheckable(true);
    kinds_[i]->setChecked(true);
    connect(kinds_[i], &QToolButton::toggled, this, &SearchBar::search);
    filters->addWidget(kinds_[i]);
  }
  count_ = new QLabel;
  count_->setObjectName("search_count");
  count_->setForegroundRole(QPalette::PlaceholderText);
  filters->addStretch();
  filters->addWidget(count_);

  list_ = new QListView;
  list_->setAccessibleName(tr("Search results"));
  list_->setModel(results_);
  list_->setItemDelegate(new SearchResultDelegate(list_));
  list_->setUniformItemSizes(true);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 6, 6, 6);
  column->setSpacing(4);
  column->addLayout(top);
  column->addLayout(filters);
  column->addWidget(list_);
}

void SearchBar::start() {
  show();
  field_->setFocus();
  field_->selectAll();
  follow_model();
}

void SearchBar::follow_model() {
  const bool active = !isHidden() && session_.scene();
  const NestedGraphPtr nested_graph = active ? session_.scene()->shared_nested_graph() : nullptr;
  const auto types = active ? session_.appearance().types : nullptr;
  if (nested_graph == nested_graph_ && types == types_) return;
  if (nested_graph != nested_graph_) results_->show(nullptr, nullptr, {});
  nested_graph_ = nested_graph;
  types_ = types;
  index_ = nullptr;
  search_job_.drop();
  index_job_.drop();
  if (nested_graph) {
    index_job_.start(
        [nested_graph, types](Progress& progress) {
          return std::make_shared<const SearchIndex>(nested_graph->model(), nested_graph->layers(),
                                                     types.get(), progress);
        },
        [this](std::shared_ptr<const SearchIndex> index) {
          index_ = std::move(index);
          search();
        },
        [this](const JobFailure& failure) {
          // So that the next key, or Find, starts over.
          nested_graph_ = nullptr;
          accepting_ = false;
          results_->show(nullptr, nullptr, {});
          count_->setText(failure.cancelled ? tr("Cancelled") : tr("Failed"));
          count_->setToolTip(plain_tooltip(failure.message));
        });
  }
  show_count();
}

void SearchBar::search() {
  if (!index_) follow_model();
  if (index_) {
    const SearchQuery query{field_->text().toStdString(), kinds_[0]->isChecked(),
                            kinds_[1]->isChecked(), kinds_[2]->isChecked()};
    search_job_.start([index = index_, query](Progress&) { return index->find(query); },
                      [this](std::vector<SearchHit> hits) {
                        results_->show(nested_graph_, types_, std::move(hits));
                        show_count();
                        if (std::exchange(accepting_, false)) accept();
                      });
  }
}

void SearchBar::show_count() {
  const int count = results_->rowCount();
  count_->setToolTip({});
  if (index_job_.running()) {
    count_->setText(tr("Preparing…"));
  } else if (!index_ || field_->text().trimmed().isEmpty()) {
    count_->clear();
  } else {
    count_->setText(count == 0 ? tr("No hits") : counted_text(count, tr("%1 hit"), tr("%1 hits")));
  }
}

/// The keyboard stays where it is: the next key may be meant for the text, as Del is.
void SearchBar::accept() {
  accepting_ = index_job_.running() || search_job_.running();
  if (accepting_ || results_->rowCount() == 0) return;
  if (list_->selectionModel()->hasSelection()) {
    session_.reveal(results_->subject(list_->selectionModel()->selectedIndexes().front().row()));
  } else {
    list_->setCurrentIndex(results_->index(0));
  }
}

void SearchBar::close_bar() {
  accepting_ = false;
  emit finished();
  hide();
}

bool SearchBar::eventFilter(QObject*, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return false;
  const int key = static_cast<QKeyEvent*>(event)->key();
  if (key != Qt::Key_Up && key != Qt::Key_Down && key != Qt::Key_PageUp &&
      key != Qt::Key_PageDown) {
    return false;
  }
  if (list_->selectionModel()->hasSelection()) {
    QApplication::sendEvent(list_, event);
  } else if (results_->rowCount() > 0) {
    list_->setCurrentIndex(results_->index(0));
  }
  return true;
}

void SearchBar::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    close_bar();
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    accept();
  } else {
    event->ignore();
  }
}

}  // namespace tare::ui
