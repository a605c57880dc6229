#include <set>

#include "core/base/error.h"
#include "core/edits/hand_edits.h"

namespace tare {

ModelMetadata model_metadata(const Model& model) {
  const Header& header = model.header();
  ModelMetadata metadata{header.producer_name.value_or(""), header.producer_version.value_or(""),
                         header.extras.doc.value_or("")};
  for (const Entry& entry : header.extras.metadata)
    metadata.properties.emplace_back(entry.key, entry.value);
  return metadata;
}

Edit set_model_metadata(const Snapshot& model, const ModelMetadata& metadata) {
  if (metadata == model_metadata(*model)) return {model};
  Header header = model->header();
  const auto assign = [](std::optional<std::string>& field, const std::string& text) {
    if (field.value_or("") != text) field = text.empty() ? std::nullopt : std::optional(text);
  };
  assign(header.producer_name, metadata.producer_name);
  assign(header.producer_version, metadata.producer_version);
  assign(header.extras.doc, metadata.doc);
  header.extras.metadata.clear();
  std::set<std::string> keys;
  for (const auto& [key, value] : metadata.properties) {
    if (key.empty()) fail("A metadata entry needs a key.");
    if (!keys.insert(key).second) fail("The metadata key \"{}\" is there twice.", key);
    header.extras.metadata.push_back({key, value});
  }
  Editor editor(model);
  editor.set_header(std::move(header));
  editor.record({.subject = Change::Subject::metadata,
                 .graph = main_graph,
                 .name = "model metadata",
                 .reason = "edited"});
  return std::move(editor).finish();
}

}  // namespace tare
