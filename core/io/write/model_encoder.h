// Lays a snapshot out as a model file. Measuring, accounting for bytes and writing all run this
// one encoder, so they cannot disagree.
#pragma once

#include <functional>
#include <vector>

#include "core/io/write/write_plan.h"

namespace tare {

/// Gives a tensor's external_data entries, or none to embed it.
using Locator = std::function<std::vector<Entry>(const Tensor&)>;

/// Locates tensors as the plan does, which must outlive it. `names` replace the data files' own.
Locator plan_locator(const WritePlan& plan, std::vector<std::string> names = {});

/// Says what some bytes of a model file are for, and to which graph, node or value they belong.
struct Charge {
  enum class Part : uint8_t { structure, name, shape, doc, metadata, attribute_value, elements };

  Part part = Part::structure;
  GraphId graph;
  NodeId node;
  ValueId value;
  const Tensor* tensor = nullptr;
  /// With `doc` the text, and with `metadata` the key.
  const std::string* text = nullptr;
};

using ChargeVisitor = std::function<void(const Charge&, uint64_t bytes)>;

/// The size of the model file. `visit` is told of every byte.
uint64_t encoded_size(const Model& model, const Locator& locate, const ChargeVisitor& visit = {});
/// What one record takes if all its tensors are embedded, so that a price does not depend on where
/// weights are stored. A node's size leaves out what is inside its subgraphs.
uint64_t encoded_size(const Model& model, NodeId node);
uint64_t encoded_size(const Model& model, ValueId initializer);
uint64_t encoded_size(const Tensor& tensor);
/// What a node spends on naming a value as an input.
uint64_t encoded_reference_size(const Model& model, ValueId value);

/// Reads no large payload.
std::vector<Piece> encode_model(const Model& model, const Locator& locate);

/// The plan's model file, pointing to its data files under their own names or under these.
PlannedFile model_file(const WritePlan& plan, const std::vector<std::string>& data_names = {});

}  // namespace tare
