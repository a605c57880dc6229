// The inspector's rows on what running a node, or the whole model, takes.

#include <QCoreApplication>

#include "ui/common/text.h"
#include "ui/document/costs.h"
#include "ui/models/inspection/inspection.h"

namespace tare::ui {
namespace {

class CostFacts {
  Q_DECLARE_TR_FUNCTIONS(Inspection)

 public:
  explicit CostFacts(const CostEstimate& estimate) : estimate_(estimate) {}

  PropertySection of_model() && {
    add_cost(estimate_.total);
    add(tr("Memory"), estimate_.memory_bytes(), true, estimate_.lacks_memory_bytes());
    return std::move(*this).section();
  }

  PropertySection of_node(NodeId node) && {
    add_cost(estimate_.nodes[node.index]);
    return std::move(*this).section();
  }

 private:
  void add_cost(const Cost& cost) {
    add(tr("Parameters"), cost.parameters, false, false);
    add(tr("Multiply-adds"), cost.multiply_adds, false, cost.lacks_multiply_adds);
    add(tr("Activations"), cost.activation_bytes, true, cost.lacks_activation_bytes);
  }

  void add(const QString& name, uint64_t amount, bool is_size, bool is_lower_bound) {
    if (amount == 0 && !is_lower_bound) return;
    const QString rounded =
        is_size ? size_text(amount) : display(format_quantity(amount)).trimmed();
    const QString exact = is_size ? exact_size_text(amount) : count_text(amount);
    const QString tip = estimate_text(exact, amount, is_lower_bound) + '\n' + sizes_text(estimate_);
    rows_.push_back({name, {estimate_text(rounded, amount, is_lower_bound), tip.trimmed()}});
  }

  PropertySection section() && { return listed_section(tr("Cost (estimate)"), std::move(rows_)); }

  const CostEstimate& estimate_;
  std::vector<Property> rows_;
};

}  // namespace

PropertySection cost_section(const CostEstimate& estimate, const Selection& selection) {
  if (const auto* node = std::get_if<NodeId>(&selection)) return CostFacts(estimate).of_node(*node);
  const bool is_model = selection == Selection() || selection == Selection(main_graph);
  return is_model ? CostFacts(estimate).of_model() : PropertySection();
}

}  // namespace tare::ui
