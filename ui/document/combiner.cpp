#include "ui/document/combiner.h"

#include "core/base/globs.h"
#include "core/edits/merge_decoders.h"

namespace tare::ui {

Combiner::Combiner(Jobs& jobs, Collection& collection)
    : collection_(collection), job_(jobs, tr("Pricing the result")) {
  connect(&collection, &Collection::changed, this, &Combiner::follow_collection);
}

Combiner::Kind Combiner::kind() const {
  return kind_.value_or(decoders_[0] && decoders_[1] ? Kind::merge : Kind::share);
}

void Combiner::set_kind(Kind kind) {
  const bool differs = kind != this->kind();
  kind_ = kind;
  if (differs) start_afresh();
}

void Combiner::set_decoder(size_t role, const Snapshot& model) {
  kind_ = kind();
  if (decoders_[1 - role] == model) decoders_[1 - role] = decoders_[role];
  decoders_[role] = model;
  start_afresh();
}

void Combiner::set_preset(const Preset& preset) {
  preset_ = &preset;
  restart();
}

void Combiner::set_kept(const std::string& name, bool kept) {
  kept_.erase(name);
  if (kept) kept_.insert(name);
  restart();
}

std::filesystem::path Combiner::target() const {
  if (const auto chosen = targets_.find(kind()); chosen != targets_.end()) return chosen->second;
  if (!collection_.listing()) return {};
  const std::filesystem::path& folder = collection_.listing()->folder;
  if (kind() == Kind::share) return folder / "shared";
  // decoder_model.onnx gives decoder_model_merged.onnx, the name that loaders look for.
  const std::string stem = decoders_[0] ? decoders_[0]->origin().path.stem() : "decoder_model";
  return folder / (stem + "_merged.onnx");
}

void Combiner::set_target(const std::filesystem::path& target) {
  targets_[kind()] = target;
  restart();
}

QString Combiner::obstacle() const {
  if (collection_.ticked_models().size() < 2) return tr("Tick at least two models.");
  if (kind() == Kind::merge && !(decoders_[0] && decoders_[1])) {
    return tr("Choose the decoder without past and the one with past.");
  }
  return {};
}

void Combiner::retry() {
  if (collection_.failure()) return collection_.scan();
  restart();
}

void Combiner::forget_choices() {
  kind_.reset();
  decoders_ = {};
  kept_.clear();
  targets_.clear();
}

void Combiner::follow_collection() {
  const std::vector<Snapshot> models = collection_.ticked_models();
  const auto is_ticked = [&](const Snapshot& model) {
    return std::ranges::count(models, model) > 0;
  };
  if (!std::ranges::all_of(decoders_, is_ticked)) {
    const std::optional<DecoderPair> pair = find_decoder_pair(models);
    decoders_ = {};
    if (pair) decoders_ = {models[pair->no_past], models[pair->with_past]};
  }
  start_afresh();
}

/// Figures of other models would mislead while the new ones are computed.
void Combiner::start_afresh() {
  preview_ = nullptr;
  restart();
}

void Combiner::restart() {
  job_.drop();
  failure_ = collection_.failure();
  if (collection_.common() && obstacle().isEmpty()) {
    Recipe recipe{preset_->passes};
    for (const std::string& name : kept_) recipe.keep.globs.push_back(glob_for(name));
    const commands::CombineRequest request{.kind = kind(),
                                           .models = kind() == Kind::merge
                                                         ? std::vector{decoders_[0], decoders_[1]}
                                                         : collection_.ticked_models(),
                                           .recipe = recipe,
                                           .destination = target(),
                                           .save = {.dry_run = true}};
    job_.start_into(
        [request](Progress& progress) {
          return std::make_shared<const Combination>(run(request, progress).combination);
        },
        preview_, failure_, [this] { emit changed(); });
  }
  emit changed();
}

}  // namespace tare::ui
