// Checks that several passes make before they edit.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/transforms/pass.h"

namespace tare {

/// The nodes that passes may change: graph by graph, outer ones first, each in running order.
std::vector<NodeId> editable_nodes(const Model& model);

/// Whether a pass may remove this value or give it new readers. Records the skip if not.
bool may_touch(const PassContext& context, ValueId id);
/// The same for a node and all its outputs.
bool may_touch(const PassContext& context, NodeId node);
/// The same for merging, folding or fusing a node, which a quantized graph does not allow.
bool may_restructure(const PassContext& context, NodeId node);

/// Removes a node whose first output is known to equal `input`, and whose others are not used.
/// Records the skip, and returns false, if the node has to stay.
bool forward_value(const PassContext& context, NodeId node, ValueId input, std::string reason);

/// The bytes that the file gains when the readers of `from` name `to` instead.
int64_t renaming_cost(const Model& model, ValueId from, ValueId to);
/// What an attribute takes in the file, without its tensors and graphs.
int64_t attribute_bytes(const Attribute& attribute);
/// A lower bound on the bytes that a node takes in the file.
int64_t least_node_bytes(const Model& model, NodeId id);
/// For each axis of a Transpose's result, the axis that it is in an input of this rank. Nothing if
/// the node's `perm` does not fit that rank.
std::optional<std::vector<int64_t>> transpose_order(const Node& transpose, size_t rank);

/// The graphs whose nodes read any of these values.
std::vector<GraphId> reading_graphs(const Model& model, std::span<const ValueId> values);

inline constexpr const char* larger_file_reason = "the file would grow";
inline constexpr const char* longer_name_reason =
    "its readers would spell out a longer name, and the file would grow";
inline constexpr const char* quantized_reason =
    "it is part of the quantization, by whose structure runtimes choose their kernels";
inline constexpr const char* custom_reader_reason =
    "a custom operator reads it, and may need it stored";
inline constexpr const char* unequal_capture_reason =
    "a search operator's subgraphs must all read the same outer values";

}  // namespace tare
