#include "core/passes/attention/products.h"

#include <algorithm>
#include <set>

#include "core/shapes/einsum.h"

namespace tare::attention {
namespace {

[[noreturn]] void refuse_product() {
  throw Refusal("its products are not of matrices, in tensors of two, three or four axes alike");
}

EinsumLabels product_labels(const GraphInfo& info, NodeId id) {
  const NodeView view = info.view(id);
  const size_t rank = info.dims(view.node.input(0)).size();
  if (rank < 2 || rank > 4 || info.dims(view.node.input(1)).size() != rank) refuse_product();
  const std::string lead("bh", rank - 2);
  if (view.node.is("MatMul")) return {{lead + "ik", lead + "kj"}, lead + "ij"};
  const std::optional<EinsumLabels> labels = einsum_labels(view);
  if (!labels || labels->output.size() != rank) refuse_product();
  return *labels;
}

/// The first letter of `labels` that `others` lacks.
char own_label(const std::string& labels, const std::string& others) {
  const size_t place = labels.find_first_not_of(others);
  if (place == std::string::npos) refuse_product();
  return labels[place];
}

Matrices in_order(ValueId value, const std::string& labels, const std::string& order) {
  if (!std::ranges::is_permutation(labels, order) ||
      std::set(order.begin(), order.end()).size() != order.size()) {
    refuse_product();
  }
  Matrices matrices{value};
  matrices.axes.reserve(order.size());
  for (const char label : order) matrices.axes.push_back(labels.find(label));
  return matrices;
}

/// `scores` are the labels of the tensor whose leading axes give the order of batch and heads.
Product product_of(const Node& node, const EinsumLabels& labels, size_t left,
                   const std::string& scores, char inner, char along) {
  const std::string lead = scores.substr(0, scores.size() - 2);
  const char down = scores[lead.size()];
  return {in_order(node.input(left), labels.inputs[left], lead + down + inner),
          in_order(node.input(1 - left), labels.inputs[1 - left], lead + inner + along),
          in_order(node.output(0), labels.output, lead + down + along)};
}

}  // namespace

bool is_product(const Node& node) {
  return (node.is("MatMul") || node.is("Einsum")) && node.inputs.size() == 2;
}

Product read_score_product(const GraphInfo& info, NodeId node) {
  const EinsumLabels labels = product_labels(info, node);
  const std::string& scores = labels.output;
  const size_t query = labels.inputs[0].find(scores.back()) == std::string::npos ? 0 : 1;
  return product_of(info.model.node(node), labels, query, scores,
                    own_label(labels.inputs[query], scores), scores.back());
}

Product read_value_product(const GraphInfo& info, const Use& probabilities) {
  const EinsumLabels labels = product_labels(info, probabilities.node);
  const std::string& scores = labels.inputs[probabilities.input];
  return product_of(info.model.node(probabilities.node), labels, probabilities.input, scores,
                    scores.back(), own_label(labels.output, scores));
}

}  // namespace tare::attention
