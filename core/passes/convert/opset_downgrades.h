// How a node must change to mean the same at an earlier opset. An attribute that came later is
// dropped if it has its default, and is an obstacle otherwise. So the steps here hold only what
// differs in form or in meaning, and types are left to the schemas.
#pragma once

#include "core/rewrite/rewrite.h"

namespace tare {

/// `before` imports the opset that the node is written for, and `model` the earlier one. Returns
/// whether the node was replaced. An obstacle is a refusal of the Rewrite.
bool downgrade_node(Rewrite& rewrite, const Model& before, const Model& model, NodeId node,
                    const Facts& facts);

}  // namespace tare
