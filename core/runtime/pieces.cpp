#include "core/runtime/pieces.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/ir/model_builder.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/runtime/taps.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

/// What a weight takes once it is loaded. The runtime widens one that is behind a Cast.
uint64_t loaded_bytes(const Model& model, ValueId weight) {
  const TensorPtr tensor = stored_tensor(model, weight);
  const bool is_widened =
      tensor && std::ranges::any_of(model.value(weight).uses, [&](const Use& use) {
        return model.node(use.node).is("Cast");
      });
  return is_widened ? std::max(tensor->bytes(), packed_bytes(ElementType::float32, tensor->count()))
                    : weight_bytes(model, weight);
}

uint64_t bytes_in_subgraphs(const Model& model, NodeId node) {
  uint64_t bytes = 0;
  for (const GraphId graph : model.node(node).subgraphs()) {
    for (const ValueId weight : model.initializers(graph)) bytes += weight_bytes(model, weight);
    for (const NodeId inner : model.nodes(graph))
      bytes += weight_bytes(model, model.node(inner).output(0)) + bytes_in_subgraphs(model, inner);
  }
  return bytes;
}

/// The nodes of each piece. Those that only prepare weights, such as a DequantizeLinear, are in
/// every piece that reads them, since the runtime fuses them with their readers.
class Cutter {
 public:
  Cutter(const Model& model, uint64_t piece_bytes, Progress& progress)
      : model_(model), is_prepared_(model.value_limit()) {
    const Facts facts = infer_facts(model, {}, progress);
    for (const ValueId weight : model.initializers(main_graph)) is_prepared_[weight.index] = true;
    // Sequences cannot wait on disk, so there is no cut while one still has readers to come.
    std::map<ValueId, size_t> reads_to_come;
    for (const NodeId id : model.nodes(main_graph)) {
      const Node& node = model.node(id);
      const std::vector<ValueId> inputs = values_read(model, id);
      if (prepares_weights(node, inputs)) continue;
      if (bytes_ >= piece_bytes && reads_to_come.empty() && reads_weight(inputs)) start_piece();
      take(id);
      for (auto& [value, count] : reads_to_come) {
        count -= std::ranges::count_if(model.value(value).uses,
                                       [&](const Use& use) { return outermost(use.node) == id; });
      }
      for (const ValueId output : node.outputs) {
        if (facts[output].other) reads_to_come[output] = model.value(output).uses.size();
      }
      std::erase_if(reads_to_come, [](const auto& entry) { return entry.second == 0; });
    }
    for (const ValueInfo& output : *model.graph(main_graph).outputs) take_weight(output.value);
  }

  std::vector<std::set<NodeId>> pieces{1};

 private:
  bool prepares_weights(const Node& node, std::span<const ValueId> inputs) {
    if (!std::ranges::all_of(inputs, [&](ValueId input) { return is_prepared_[input.index]; }) ||
        !node.subgraphs().empty() || node.domain == tap_domain || has_trait(node, Trait::random))
      return false;
    for (const ValueId output : node.outputs) {
      if (output) is_prepared_[output.index] = true;
    }
    return true;
  }

  /// Cutting only before a layer keeps the last one together with its bias and activation.
  bool reads_weight(std::span<const ValueId> inputs) const {
    return std::ranges::any_of(inputs, [&](ValueId input) {
      return is_prepared_[input.index] &&
             (!is_weight(model_, input) || weight_bytes(model_, input) > small_tensor_bytes);
    });
  }

  NodeId outermost(NodeId node) const {
    while (const NodeId owner = model_.graph(model_.node(node).graph).owner) node = owner;
    return node;
  }

  void start_piece() {
    pieces.emplace_back();
    weights_.clear();
    bytes_ = 0;
  }

  void take(NodeId first) {
    for (std::vector<NodeId> waiting{first}; !waiting.empty();) {
      const NodeId node = waiting.back();
      waiting.pop_back();
      if (!pieces.back().insert(node).second) continue;
      bytes_ += bytes_in_subgraphs(model_, node);
      for (const ValueId input : values_read(model_, node)) {
        if (!is_prepared_[input.index] || !weights_.insert(input).second) continue;
        bytes_ += loaded_bytes(model_, input);
        if (const NodeId producer = model_.value(input).producer) waiting.push_back(producer);
      }
    }
  }

  void take_weight(ValueId value) {
    if (is_prepared_[value.index] && model_.value(value).producer)
      take(model_.value(value).producer);
  }

  const Model& model_;
  std::vector<bool> is_prepared_;
  std::set<ValueId> weights_;
  uint64_t bytes_ = 0;
};

void add_to(TapResult& sum, TapResult part) {
  sum.hits += part.hits;
  sum.infinities += part.infinities;
  sum.largest = std::max(sum.largest, part.largest);
  sum.noise += part.noise;
  sum.signal += part.signal;
  std::ranges::move(part.values, std::back_inserter(sum.values));
}

class PieceSession final : public Session {
 public:
  PieceSession(Snapshot model, SessionOptions options, std::vector<std::set<NodeId>> pieces,
               OpenWhole open_whole)
      : model_(std::move(model)),
        options_(std::move(options)),
        pieces_(std::move(pieces)),
        open_whole_(std::move(open_whole)) {
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      for (const NodeId node : pieces_[piece]) {
        for (const ValueId input : values_read(*model_, node)) {
          if (!pieces_[piece].contains(model_->value(input).producer)) last_reader_[input] = piece;
        }
      }
    }
  }

  bool is_in_pieces() const override { return true; }

  std::vector<RunResult> run_all(std::span<const Run> runs, Progress& progress) override {
    if (runs.empty()) return {};
    std::vector<RunResult> results(runs.size(),
                                   {.taps = std::vector<TapResult>(options_.taps.size())});
    std::vector<Values> known;
    for (const Run& run : runs) known.emplace_back(run.inputs.begin(), run.inputs.end());
    load_seconds = 0;
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      const Snapshot part = model_of(piece, known[0]);
      const auto session = open_whole_(part, options_, progress);
      for (size_t index = 0; index < runs.size(); ++index) {
        Run run{inputs_of(*part, known[index]), runs[index].imposed, true,
                runs[index].ends_profile};
        gather(session->run(run, progress), results[index], known[index]);
        forget_after(piece, known[index]);
      }
      load_seconds += session->load_seconds;
      peak_bytes = std::max(peak_bytes, session->peak_bytes);
    }
    for (size_t index = 0; index < runs.size(); ++index) {
      results[index].outputs = outputs_among(known[index]);
      options_.profiling &= !runs[index].ends_profile;
    }
    return results;
  }

 private:
  using Values = std::map<std::string, TensorPtr>;

  /// `known` tells the types of the values that earlier pieces made.
  Snapshot model_of(size_t piece, const Values& known) const {
    const std::set<NodeId>& nodes = pieces_[piece];
    const bool is_last = piece + 1 == pieces_.size();
    std::set<ValueId> read;
    std::vector<ValueInfo> outputs;
    for (const ValueInfo& output : *model_->graph(main_graph).outputs) {
      const NodeId producer = model_->value(output.value).producer;
      if (producer ? nodes.contains(producer) : is_last) outputs.push_back(output);
      if (!producer && is_last) read.insert(output.value);
    }
    ValueId last_made;
    for (const NodeId node : nodes) {
      std::ranges::copy(values_read(*model_, node), std::inserter(read, read.end()));
      for (const ValueId made : model_->node(node).outputs) {
        if (made) last_made = made;
        if (made && is_read_after(piece, made) && !model_->value(made).is_output())
          outputs.push_back({made});
      }
    }
    // The runtime runs nothing without an output.
    if (outputs.empty()) outputs.push_back({last_made});

    ModelBuilder builder(*model_);
    std::vector<ValueInfo> inputs = *model_->graph(main_graph).inputs;
    std::erase_if(inputs, [&](const ValueInfo& input) { return !read.contains(input.value); });
    for (const NodeId node : model_->nodes(main_graph)) {
      if (nodes.contains(node)) continue;
      for (size_t index = 0; index < model_->node(node).outputs.size(); ++index) {
        const ValueId made = model_->node(node).outputs[index];
        if (!read.contains(made)) continue;
        const auto found = known.find(model_->value(made).name);
        if (found == known.end())
          fail("the model cannot be run in pieces: \"{}\" is no tensor", model_->value(made).name);
        builder.set_output(node, index, {});
        inputs.push_back({made, Type{.kind = Type::Kind::tensor, .element = found->second->type}});
      }
    }
    builder.set_graph_inputs(main_graph, std::move(inputs));
    builder.set_graph_outputs(main_graph, std::move(outputs));
    for (const NodeId node : model_->nodes(main_graph)) {
      if (!nodes.contains(node)) builder.remove(node);
    }
    for (const ValueId weight : model_->initializers(main_graph)) {
      if (!read.contains(weight)) builder.remove(weight);
    }
    return builder.snapshot();
  }

  bool is_read_after(size_t piece, ValueId value) const {
    const auto found = last_reader_.find(value);
    return found != last_reader_.end() && found->second > piece;
  }

  static NamedArrays inputs_of(const Model& part, const Values& known) {
    NamedArrays inputs;
    for (const ValueInfo& input : *part.graph(main_graph).inputs) {
      const auto found = known.find(part.value(input.value).name);
      if (found != known.end()) inputs.emplace_back(*found);
    }
    return inputs;
  }

  static void gather(RunResult part, RunResult& whole, Values& known) {
    for (auto& [name, tensor] : part.outputs) known[name] = std::move(tensor);
    for (size_t tap = 0; tap < part.taps.size(); ++tap) add_to(whole.taps[tap], part.taps[tap]);
    std::ranges::move(part.profiles, std::back_inserter(whole.profiles));
    whole.seconds += part.seconds;
  }

  void forget_after(size_t piece, Values& known) const {
    for (const auto& [value, last] : last_reader_) {
      if (last == piece && !model_->value(value).is_output())
        known.erase(model_->value(value).name);
    }
  }

  NamedArrays outputs_among(const Values& known) const {
    NamedArrays outputs;
    for (const ValueInfo& output : *model_->graph(main_graph).outputs) {
      const std::string& name = model_->value(output.value).name;
      if (known.contains(name)) outputs.emplace_back(name, known.at(name));
      for (auto item = known.lower_bound(name + "[");
           !known.contains(name) && item != known.end() && item->first.starts_with(name + "[");
           ++item)
        outputs.emplace_back(*item);
    }
    return outputs;
  }

  Snapshot model_;
  SessionOptions options_;
  std::vector<std::set<NodeId>> pieces_;
  OpenWhole open_whole_;
  /// The last piece that takes a value from outside.
  std::map<ValueId, size_t> last_reader_;
};

}  // namespace

std::unique_ptr<Session> open_in_pieces(const Snapshot& model, const SessionOptions& options,
                                        OpenWhole open_whole, Progress& progress) {
  uint64_t bytes = 0;
  for (const ValueId weight : weights(*model)) bytes += loaded_bytes(*model, weight);
  if (bytes <= options.memory_budget) return nullptr;
  std::vector<std::set<NodeId>> pieces = Cutter(*model, options.memory_budget / 2, progress).pieces;
  if (pieces.size() < 2) return nullptr;
  return std::make_unique<PieceSession>(model, options, std::move(pieces), std::move(open_whole));
}

}  // namespace tare
