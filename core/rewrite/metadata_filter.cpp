#include "core/rewrite/metadata_filter.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/base/text.h"

namespace tare {
namespace {

class MetadataStripper {
 public:
  MetadataStripper(const PassContext& context, const MetadataFilter& filter)
      : context_(context), model_(context.model), editor_(context.editor), filter_(filter) {}

  void run() {
    for (const GraphId graph : model_.graphs()) {
      context_.progress.check();
      if (model_.graph(graph).editable) strip_graph(graph);
    }
    for (const auto& [key, tally] : removed_) {
      editor_.record(
          {.action = Change::Action::removed,
           .subject = Change::Subject::metadata,
           .graph = main_graph,
           .name = key,
           .reason = fmt::format("{}, in {}", filter_.reason, counted(tally.places, "place")),
           .bytes = tally.bytes});
    }
  }

 private:
  struct Tally {
    uint64_t places = 0;
    uint64_t bytes = 0;
  };

  void strip_graph(GraphId graph) {
    for (const NodeId node : model_.nodes(graph)) {
      if (auto extras = stripped(*model_.node(node).extras, node))
        editor_.set_extras(node, std::move(*extras));
    }
    for (const ValueId weight : model_.initializers(graph)) {
      const TensorPtr tensor = model_.value(weight).initializer;
      auto extras = tensor ? stripped(*tensor->extras, weight) : std::nullopt;
      if (!extras) continue;
      Tensor bare = *tensor;
      bare.extras = std::move(*extras);
      editor_.set_tensor(weight, std::make_shared<const Tensor>(std::move(bare)));
    }
    if (auto infos = stripped(*model_.graph(graph).value_infos))
      editor_.set_value_infos(graph, *infos);
    if (!filter_.includes_interface) return;
    if (auto infos = stripped(*model_.graph(graph).inputs)) editor_.set_inputs(graph, *infos);
    if (auto infos = stripped(*model_.graph(graph).outputs)) editor_.set_outputs(graph, *infos);
    if (auto extras = stripped(*model_.graph(graph).extras, NodeId{}))
      editor_.set_extras(graph, *extras);
  }

  /// Empty if there is nothing to remove.
  template <typename Owner>
  std::optional<Extras> stripped(const Extras& extras, Owner owner) {
    const bool drops_doc = extras.doc && filter_.drops_doc(*extras.doc);
    const auto drops = [&](const Entry& entry) { return filter_.drops_key(entry.key); };
    if (!drops_doc && std::ranges::none_of(extras.metadata, drops)) return std::nullopt;
    if (owner && context_.requested.has(owner) && context_.kept(owner)) return std::nullopt;

    Extras rest{.doc = drops_doc ? std::nullopt : extras.doc, .other_fields = extras.other_fields};
    if (drops_doc) count("doc_string", *extras.doc);
    for (const Entry& entry : extras.metadata) {
      drops(entry) ? count(entry.key, entry.value) : rest.metadata.push_back(entry);
    }
    return rest;
  }

  std::optional<std::vector<ValueInfo>> stripped(const std::vector<ValueInfo>& infos) {
    std::optional<std::vector<ValueInfo>> result;
    for (size_t index = 0; index < infos.size(); ++index) {
      const ValueInfo& info = infos[index];
      if (info.value && !model_.contains(info.value)) continue;
      auto extras = stripped(*info.extras, info.value);
      if (!extras) continue;
      if (!result) result = infos;
      (*result)[index].extras = std::move(*extras);
    }
    return result;
  }

  void count(const std::string& key, const std::string& text) {
    Tally& tally = removed_[key];
    ++tally.places;
    tally.bytes += text.size();
  }

  const PassContext& context_;
  const Model& model_;
  Editor& editor_;
  const MetadataFilter& filter_;
  std::map<std::string, Tally> removed_;
};

}  // namespace

void filter_metadata(const PassContext& context, const MetadataFilter& filter) {
  MetadataStripper(context, filter).run();
}

}  // namespace tare
