#include "ui/document/duplicate_scan.h"

#include <algorithm>

#include "core/analysis/size/duplicates.h"
#include "core/analysis/size/transposes.h"
#include "core/ir/queries.h"

namespace tare::ui {
namespace {

QString search_text_of(const Model& model, const CopyGroup& group) {
  std::string text = group.digest ? group.digest->hex() : "transposed";
  text += '\n' + describe(*group.tensor);
  for (const ValueId copy : group.copies) {
    const Value& value = model.value(copy);
    text += '\n' + value.name + '\n' + graph_label(model, value.graph);
    for (const Use& use : value.uses) text += '\n' + model.node(use.node).name;
  }
  return QString::fromStdString(text).toLower();
}

std::shared_ptr<const Copies> find_copies(const Snapshot& model, Progress& progress) {
  auto copies = std::make_shared<Copies>(Copies{model});
  for (DuplicateGroup& group : find_duplicates(*model, progress)) {
    copies->equal_bytes += group.wasted_bytes();
    copies->groups.push_back({group.digest, group.tensor, std::move(group.copies)});
  }
  // The other weights on each side are already counted as duplicates of the first.
  for (const TransposeGroup& group : find_transposes(*model, progress)) {
    const TensorPtr tensor = stored_tensor(*model, group.left.front());
    copies->transposed_bytes += tensor->bytes();
    copies->groups.push_back({std::nullopt, tensor, {group.left.front(), group.right.front()}});
  }
  std::ranges::stable_sort(copies->groups, {}, [&](const CopyGroup& group) -> const std::string& {
    return model->value(group.copies.front()).name;
  });
  for (CopyGroup& group : copies->groups) group.search_text = search_text_of(*model, group);
  return copies;
}

}  // namespace

DuplicateScan::DuplicateScan(Document& document)
    : document_(document), job_(document.jobs(), tr("Looking for duplicates")) {
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) deferred_ = defers_ && document_.model();
    restart();
  });
}

void DuplicateScan::proceed() {
  if (std::exchange(deferred_, false)) restart();
}

void DuplicateScan::restart() {
  job_.drop();
  result_ = nullptr;
  failure_.reset();
  const Snapshot& model = document_.model();
  if (model && model->origin().data_missing) {
    failure_ = {tr("Some of the model's weights are missing, so they cannot be compared.")};
  } else if (model && !deferred_) {
    job_.start_into([model](Progress& progress) { return find_copies(model, progress); }, result_,
                    failure_, [this] { emit changed(); });
  }
  emit changed();
}

}  // namespace tare::ui
