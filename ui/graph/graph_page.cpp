#include "ui/graph/graph_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolBar>

#include "ui/graph/breadcrumb.h"
#include "ui/graph/graph_actions.h"
#include "ui/graph/search_bar.h"

namespace tare::ui {
namespace {

QWidget* make_colouring_choice(GraphSession& session) {
  auto* choice = new QComboBox;
  choice->setObjectName("colouring");
  choice->setAccessibleName(GraphPage::tr("Colour by"));
  choice->setToolTip(GraphPage::tr("What the colours stand for. Time and error run the model"));
  choice->setFocusPolicy(Qt::TabFocus);
  // In the order of Colouring.
  choice->addItems({GraphPage::tr("By operator"), GraphPage::tr("By size"),
                    GraphPage::tr("By time"), GraphPage::tr("By error")});
  const auto follow = [choice, &session] {
    choice->setCurrentIndex(static_cast<int>(session.appearance().colouring));
  };
  follow();
  QObject::connect(&session, &GraphSession::colouring_changed, choice, follow);
  QObject::connect(choice, &QComboBox::activated, &session,
                   [&session](int index) { session.set_colouring(static_cast<Colouring>(index)); });
  return choice;
}

}  // namespace

GraphPage::GraphPage(Document& document, QWidget* parent)
    : QWidget(parent),
      session_(new GraphSession(document, document.jobs(), this)),
      canvas_(new GraphCanvas(*session_)),
      search_(new SearchBar(*session_)),
      actions_(new GraphActions(*session_, *canvas_, *this)) {
  auto* strip = new QToolBar;
  strip->setObjectName("graph_strip");
  strip->setIconSize({16, 16});
  strip->addActions(actions_->travel());
  strip->addWidget(new Breadcrumb(*session_, canvas_->navigator()));
  strip->addWidget(make_colouring_choice(*session_));
  strip->addActions(actions_->tools());

  auto* body = new QHBoxLayout;
  body->addWidget(canvas_, 1);
  body->addWidget(search_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(strip);
  column->addLayout(body, 1);
  setFocusProxy(canvas_);

  connect(session_, &GraphSession::scene_changed, this, [this](const ScenePtr& previous) {
    if (!previous && isVisible() && search_->isHidden()) canvas_->setFocus();
  });
  connect(actions_, &GraphActions::used, this, &GraphPage::raise_requested);
  connect(actions_, &GraphActions::find_requested, search_, &SearchBar::start);
  connect(search_, &SearchBar::finished, canvas_, qOverload<>(&QWidget::setFocus));
  connect(canvas_, &GraphCanvas::context_menu_requested, this, &GraphPage::context_menu_requested);
}

void GraphPage::add_banner(QWidget* banner) {
  static_cast<QBoxLayout*>(layout())->insertWidget(0, banner);
}

void GraphPage::add_footer(QWidget* footer) {
  layout()->addWidget(footer);
}

QList<QAction*> GraphPage::view_actions() const {
  return actions_->view();
}

QList<QAction*> GraphPage::export_actions() const {
  return actions_->exports();
}

QAction* GraphPage::find_action() const {
  return actions_->find();
}

}  // namespace tare::ui
