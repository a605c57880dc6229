#include "ui/document/optimizer.h"

#include <QStringList>
#include <algorithm>

#include "core/pipeline/registry.h"

namespace tare::ui {
namespace {

/// A node is kept with any of its outputs, so they are released together.
void release(KeepList& keep, const Model& model, const Selection& subject) {
  NodeId node;
  if (const auto* value = std::get_if<ValueId>(&subject)) {
    keep.values.erase(*value);
    node = model.value(*value).producer;
  } else if (const auto* selected = std::get_if<NodeId>(&subject)) {
    node = *selected;
  }
  if (!node) return;
  keep.nodes.erase(node);
  for (const ValueId output : model.node(node).outputs) keep.values.erase(output);
}

void hold(KeepList& keep, const Selection& subject) {
  if (const auto* value = std::get_if<ValueId>(&subject)) keep.values.insert(*value);
  if (const auto* node = std::get_if<NodeId>(&subject)) keep.nodes.insert(*node);
}

}  // namespace

Optimizer::Optimizer(Document& document, DuplicateScan& scan)
    : document_(document),
      scan_(scan),
      job_(document.jobs(), tr("Pricing the passes")),
      recipe_{find_preset(default_preset).passes} {
  connect(&document, &Document::model_changed, this, &Optimizer::follow_model);
  connect(&scan, &DuplicateScan::changed, this, &Optimizer::follow_scan);
}

bool Optimizer::runs(const Pass* pass) const {
  return std::ranges::count(recipe_.passes, pass) > 0;
}

void Optimizer::set_passes(const std::vector<const Pass*>& passes) {
  std::vector<const Pass*> in_order;
  for (const Pass* pass : all_passes()) {
    if (std::ranges::count(passes, pass) > 0) in_order.push_back(pass);
  }
  recipe_.passes = std::move(in_order);
  restart();
}

void Optimizer::set_runs(const Pass* pass, bool runs) {
  std::vector<const Pass*> passes = recipe_.passes;
  std::erase(passes, pass);
  if (runs) passes.push_back(pass);
  set_passes(passes);
}

void Optimizer::set_option(const std::string& key, const std::string& value) {
  recipe_.options.erase(key);
  if (!value.empty()) recipe_.options.emplace(key, value);
  restart();
}

bool Optimizer::keeps(const Selection& subject) const {
  const Snapshot& model = document_.model();
  return model && exists(*model, subject) && is_kept(recipe_.keep, *model, subject);
}

void Optimizer::set_kept(const std::vector<Selection>& subjects, bool kept) {
  for (const Selection& subject : subjects) {
    if (kept) {
      hold(recipe_.keep, subject);
    } else {
      release(recipe_.keep, *document_.model(), subject);
    }
  }
  restart();
}

void Optimizer::keep_nothing() {
  recipe_.keep = {};
  restart();
}

void Optimizer::restart() {
  job_.drop();
  failure_.reset();
  const Snapshot& model = document_.model();
  if (model && model->origin().data_missing) {
    failure_ = {tr("Some of the model's weights are missing, so it cannot be optimized.")};
  } else if (model && !scan_.running()) {
    job_.start([model, recipe = recipe_, path = target()](
                   Progress& progress) { return make_preview(model, recipe, path, progress); },
               [this](PreviewPtr preview) {
                 preview_ = std::move(preview);
                 publish();
               },
               [this](const JobFailure& failure) {
                 preview_ = nullptr;
                 failure_ = failure;
                 publish();
               });
  }
  emit changed();
}

void Optimizer::set_shown(bool shown) {
  shown_ = shown;
  if (shown && failure_) restart();
  publish();
}

bool Optimizer::can_apply() const {
  return preview_ && !running() && preview_->changes_anything();
}

void Optimizer::apply() {
  if (can_apply()) adopt(*PreviewPtr(preview_));
}

void Optimizer::adopt(const Preview& preview) {
  QStringList names;
  for (const PassReport& report : preview.outcome.passes) {
    if (!report.changes.empty()) names << QString::fromUtf8(report.pass->name);
  }
  set_shown(false);
  document_.apply(preview.outcome.model, tr("Optimize: %1").arg(names.join(", ")));
}

std::filesystem::path Optimizer::target() const {
  // Optimizing a second time replaces the first result.
  const std::filesystem::path first = optimized_path(document_.model()->origin().path);
  return document_.path() == first ? first : optimized_path(document_.path());
}

void Optimizer::follow_model(bool fresh) {
  if (fresh) {
    recipe_.keep = {};
    shown_ = false;
  } else {
    // After an undo, a later edit hands these ids out again.
    const Model& model = *document_.model();
    std::erase_if(recipe_.keep.nodes, [&](NodeId id) { return id.index >= model.node_limit(); });
    std::erase_if(recipe_.keep.values, [&](ValueId id) { return id.index >= model.value_limit(); });
  }
  preview_ = nullptr;
  restart();
}

void Optimizer::follow_scan() {
  if (preview_ && preview_->base != document_.model()) preview_ = nullptr;
  if (scan_.failure() && scan_.failure()->cancelled) {
    failure_ = scan_.failure();
    emit changed();
  } else if (scan_.running()) {
    job_.drop();
  } else {
    restart();
  }
}

void Optimizer::publish() {
  document_.set_marks(shown_ && preview_ ? preview_->marks : nullptr);
  emit changed();
}

}  // namespace tare::ui
