#include "ui/panels/size/treemap_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"
#include "ui/panels/size/graph_link.h"
#include "ui/treemap/treemap_view.h"

namespace tare::ui {

TreemapPane::TreemapPane(GraphPage& graph)
    : graph_(graph), map_(new TreemapView), trail_(make_row()) {
  auto* hint = new ElidedLabel("muted", Qt::ElideRight);
  hint->setText(tr("Double-click zooms in. Hatched is waste."));
  hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  scale_font(hint, 0.92, false);
  QHBoxLayout* top = make_row(nullptr, {}, 8);
  top->addLayout(trail_);
  top->addWidget(hint, 1);
  QVBoxLayout* column = make_column(this, {0, 3, 0, 0}, 3);
  column->addLayout(top);
  column->addWidget(map_, 1);

  connect(map_, &TreemapView::zoomed, this, &TreemapPane::show_trail);
  connect(map_, &TreemapView::picked, this, [this](const SizeNode& node) {
    select_part(graph_, accounts_->ledger, {node.layer, node.node, node.value});
  });
  connect(map_, &TreemapView::activated, this, [this](const SizeNode& node) {
    reveal_part(graph_, accounts_->ledger, {node.layer, node.node, node.value});
  });
  connect(&graph.session(), &GraphSession::selection_changed, this, &TreemapPane::follow_selection);
}

void TreemapPane::set_accounts(const AccountsPtr& accounts) {
  if (std::exchange(accounts_, accounts) == accounts) return;
  map_->set_tree(accounts ? std::shared_ptr<const SizeNode>(accounts, &accounts->tree) : nullptr);
  follow_selection();
}

void TreemapPane::showEvent(QShowEvent*) {
  follow_selection();
}

void TreemapPane::show_trail() {
  constexpr size_t most_steps = 4;
  while (trail_->count() > 0) {
    const std::unique_ptr<QLayoutItem> item(trail_->takeAt(0));
    item->widget()->hide();
    item->widget()->deleteLater();  // It may be the one that was just clicked.
  }
  const std::vector<Region>& trail = map_->trail();
  for (size_t level = 0; level < trail.size(); ++level) {
    if (level > 0 && level + most_steps <= trail.size()) continue;
    const bool after_gap = level > 1 && level + most_steps == trail.size() + 1;
    if (level > 0) trail_->addWidget(make_label(after_gap ? "› … ›" : "›", "muted"));
    // The root's own label is the opened file's name, which a save under another name outdates.
    const QString label = level == 0 ? tr("Model") : TreemapView::label_of(trail[level]);
    auto* step = new QToolButton;
    step->setObjectName("trail_step");
    step->setText(menu_text(fontMetrics().elidedText(label, Qt::ElideMiddle, 150)));
    step->setToolTip(plain_tooltip(label + '\n' + exact_size_text(trail[level].bytes())));
    step->setMinimumWidth(1);
    connect(step, &QToolButton::clicked, this, [this, level] { map_->zoom_out_to(level + 1); });
    trail_->addWidget(step);
  }
}

void TreemapPane::follow_selection() {
  if (!accounts_ || !isVisible()) return;
  const ModelPart part = selected_part(graph_, accounts_->ledger);
  map_->mark([&](const SizeNode& node) { return part.value && node.value == part.value; });
  if (map_->marked()) return;
  map_->mark([&](const SizeNode& node) { return node.layer == part.layer; });
}

}  // namespace tare::ui
