// The links of a layer as they are drawn while badges are folded.
//
// A folded side badge has no wires: it is a row in each node that reads it. A folded pair is a mark
// on one wire, which runs from the pair's source to its readers.
#pragma once

#include <vector>

#include "ui/graph/scene/folding.h"

namespace tare::ui {

/// In order of value. None starts or ends at a folded badge.
std::vector<Link> shown_links(const NestedGraph& nested_graph, const Folding& folding,
                              LayerId layer);

}  // namespace tare::ui
