// Pairs the nodes and values of two models.
#pragma once

#include "core/analysis/diff/diff.h"

namespace tare {

/// Fills both sets of counterparts, and nothing else.
ModelDiff match_models(const Model& left, const Model& right, Progress& progress);

/// Whether two weights hold the same, dense or sparse.
bool same_weight(const Model& left, ValueId left_weight, const Model& right, ValueId right_weight,
                 Progress& progress);
/// Subgraphs count as equal here, since their nodes are compared on their own.
bool same_attribute(const Attribute& left, const Attribute& right, Progress& progress);
/// The nodes that compute, in all graphs; Constant nodes count as weights.
std::vector<NodeId> operator_nodes(const Model& model);

}  // namespace tare
