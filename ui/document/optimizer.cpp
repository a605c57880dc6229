#include "ui/document/optimizer.h"

#include <QStringList>
#include <algorithm>

#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "ui/document/pass_text.h"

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

/// Replaces globs, and the ids of earlier snapshots, by what they stand for now, so that one of
/// those can be released.
void spell_out(KeepList& keep, const Model& model) {
  const Kept by_name(model, std::exchange(keep, {}));
  for (uint32_t index = 0; index < model.node_limit(); ++index) {
    const NodeId node{index};
    if (model.contains(node) && by_name.has(node)) keep.nodes.insert(node);
  }
  for (uint32_t index = 0; index < model.value_limit(); ++index) {
    const ValueId value{index};
    if (model.contains(value) && !model.value(value).producer && by_name.has(value))
      keep.values.insert(value);
  }
}

void hold(KeepList& keep, const Selection& subject) {
  if (const auto* value = std::get_if<ValueId>(&subject)) keep.values.insert(*value);
  if (const auto* node = std::get_if<NodeId>(&subject)) keep.nodes.insert(*node);
}

}  // namespace

bool same_choices(const Recipe& one, const Recipe& other) {
  const auto choices = [](const Recipe& recipe) {
    return std::tie(recipe.passes, recipe.keep, recipe.options, recipe.declined, recipe.target,
                    recipe.budget);
  };
  return choices(one) == choices(other);
}

Optimizer::Optimizer(Document& document, DuplicateScan& scan, RunInputs& inputs)
    : document_(document),
      scan_(scan),
      inputs_(inputs),
      job_(document.jobs()),
      recipe_(commands::with_goal({}, commands::Goal::identical)) {
  connect(&document, &Document::model_changed, this, &Optimizer::follow_model);
  connect(&inputs, &RunInputs::choice_changed, this, [this] {
    if (quantizes()) restart();
  });
  connect(&scan, &DuplicateScan::changed, this, &Optimizer::follow_scan);
  connect(&document, &Document::file_changed, this, [this] {
    if (document_.model() && planned_target_ != target()) restart();
  });
}

bool Optimizer::runs(const Pass* pass) const {
  return std::ranges::count(recipe_.passes, pass) > 0;
}

void Optimizer::set_passes(const std::vector<const Pass*>& passes) {
  passes_before_fix_.reset();
  recipe_.budget = {};
  set_ticked(passes);
}

void Optimizer::set_ticked(const std::vector<const Pass*>& passes) {
  const Pass* fit = &find_pass("fit");
  if (runs(fit) != (std::ranges::count(passes, fit) > 0) || !has_lossy_pass(passes))
    recipe_.budget = {};
  recipe_.passes = in_running_order(passes);
  restart();
}

void Optimizer::preview_fix(const std::vector<const Pass*>& passes) {
  if (!passes_before_fix_) passes_before_fix_ = recipe_.passes;
  set_ticked(passes);
  set_shown(true);
}

bool Optimizer::end_fix() {
  if (!passes_before_fix_) return false;
  recipe_.passes = *passes_before_fix_;
  passes_before_fix_.reset();
  return true;
}

void Optimizer::set_runs(const Pass* pass, bool runs) {
  std::vector<const Pass*> passes = recipe_.passes;
  std::erase(passes, pass);
  if (runs) passes.push_back(pass);
  set_ticked(passes);
}

void Optimizer::set_option(const std::string& key, const std::string& value) {
  recipe_.options.erase(key);
  for (const Pass* pass : all_passes()) {
    for (const PassOption& option : pass->options) {
      const bool is_default = value == option.default_value || (value.empty() && !option.is_list());
      if (!is_default && option_key(*pass, option.name) == key) recipe_.options.emplace(key, value);
    }
  }
  restart();
}

void Optimizer::set_recipe(Recipe recipe) {
  passes_before_fix_.reset();
  recipe_ = std::move(recipe);
  restart();
}

void Optimizer::set_goal(commands::Goal goal, SizeLimit size) {
  Recipe recipe = commands::with_goal(recipe_, goal, size);
  // A second click on a card must not start its search again.
  const bool is_same = recipe.passes == recipe_.passes && recipe.budget == recipe_.budget;
  if (!is_same || failure_ || passes_before_fix_) set_recipe(std::move(recipe));
}

void Optimizer::set_budget(const Budget& budget) {
  if (const Pass* fit = &find_pass("fit"); !runs(fit)) {
    std::vector<const Pass*> passes = find_preset("simplify").passes;
    passes.push_back(fit);
    passes_before_fix_.reset();
    recipe_.passes = in_running_order(passes);
  }
  recipe_.budget = budget;
  restart();
}

bool Optimizer::quantizes() const {
  return std::ranges::any_of(recipe_.passes, &Pass::takes_precision_plan);
}

bool Optimizer::is_lossy() const {
  return has_lossy_pass(recipe_.passes);
}

bool Optimizer::keeps(const Selection& subject) const {
  const Snapshot& model = document_.model();
  return model && exists(*model, subject) && is_kept(kept_, subject);
}

void Optimizer::set_kept(const std::vector<Selection>& subjects, bool kept) {
  const Model& model = *document_.model();
  if (!kept) {
    KeepList rest = recipe_.keep;
    for (const Selection& subject : subjects) release(rest, model, subject);
    const Kept still(model, rest);
    if (std::ranges::any_of(subjects, [&](const Selection& each) { return is_kept(still, each); }))
      spell_out(recipe_.keep, model);
  }
  for (const Selection& subject : subjects) {
    if (kept) {
      hold(recipe_.keep, subject);
    } else {
      release(recipe_.keep, model, subject);
    }
  }
  restart();
}

std::optional<bool> Optimizer::keeps(const Pass& pass, const Change& change) const {
  if (is_kept(keep_lists_, pass, change.name)) return true;
  // While the passes run again, a row that was just ticked is still a skip.
  const bool can_change = change.action != Change::Action::skipped ||
                          (preview_ && is_kept(preview_->keep_lists, pass, change.name));
  return can_change ? std::optional(false) : std::nullopt;
}

void Optimizer::set_kept(const Pass& pass, const std::vector<std::string>& names, bool kept) {
  PassKeepList list(recipe_, pass);
  if (kept) {
    for (const std::string& name : names) list.add(name);
  } else {
    std::vector<std::string> others;
    if (const PassReport* report = preview_ ? preview_->report_of(&pass) : nullptr)
      std::ranges::transform(report->skips, std::back_inserter(others), &Change::name);
    list.remove(names, others);
  }
  if (const PassOption* option = keep_list_option(pass))
    set_option(option_key(pass, option->name), list.text());
}

bool Optimizer::spares(const std::string& name) const {
  return !keep_lists_.empty() && std::ranges::all_of(keep_lists_, [&](const auto& list) {
    return list.second.contains(name);
  });
}

void Optimizer::set_spared(const std::string& name, bool spared) {
  for (const Pass* pass : recipe_.passes) {
    if (pass->fidelity == Fidelity::lossy) set_kept(*pass, {name}, spared);
  }
}

void Optimizer::keep_nothing() {
  recipe_.keep = {};
  restart();
}

void Optimizer::restart() {
  job_.drop();
  failure_.reset();
  job_.set_title(runs(&find_pass("fit")) ? tr("Choosing the precisions")
                                         : tr("Pricing the passes"));
  keep_lists_ = pass_keep_lists(recipe_);
  const Snapshot& model = document_.model();
  kept_ = model ? Kept(*model, recipe_.keep) : Kept();
  if (model) planned_target_ = target();
  if (model && model->origin().data_missing) {
    failure_ = {tr("Some of the model's weights are missing, so it cannot be optimized.")};
  } else if (model && !scan_.running()) {
    job_.start_into(
        [model, recipe = recipe_, path = target(), storage = storage_, earlier = preview_,
         inputs = quantizes() ? inputs_.choice() : InputChoice()](Progress& progress) {
          return make_preview(model, recipe, path, progress, storage, earlier.get(),
                              inputs.options(*model));
        },
        preview_, failure_, [this] { publish(); });
  }
  emit changed();
}

void Optimizer::take_preview(PreviewPtr preview) {
  job_.drop();
  failure_.reset();
  preview_ = std::move(preview);
  publish();
}

void Optimizer::set_shown(bool shown) {
  shown_ = shown;
  if (shown ? failure_.has_value() : end_fix()) restart();
  publish();
}

bool Optimizer::can_apply() const {
  return preview_ && !running() && preview_->changes_anything() && preview_->outcome.excess.empty();
}

void Optimizer::apply() {
  if (can_apply()) adopt(PreviewPtr(preview_)->outcome);
}

void Optimizer::adopt(const Outcome& outcome) {
  QStringList names;
  for (const PassReport& report : outcome.passes) {
    if (!report.changes.empty()) names << QString::fromUtf8(report.pass->name);
  }
  const bool lossy = fidelity_of(outcome) == Fidelity::lossy;
  set_shown(false);
  document_.apply(outcome,
                  (lossy ? tr("Optimize (lossy): %1") : tr("Optimize: %1")).arg(names.join(", ")));
}

void Optimizer::set_storage(const WriteOptions& storage) {
  const WriteOptions before = std::exchange(storage_, storage);
  if (before.storage != storage.storage || before.data_file_bytes != storage.data_file_bytes) {
    restart();
  }
}

std::filesystem::path Optimizer::target() const {
  // Optimizing a second time replaces the first result.
  const std::filesystem::path first = optimized_path(document_.model()->origin().path);
  return document_.path() == first ? first : optimized_path(document_.path());
}

void Optimizer::follow_model(bool fresh) {
  if (fresh) {
    forget_choices_for_last_model();
  } else {
    // After an undo, a later edit hands these ids out again.
    const Model& model = *document_.model();
    std::erase_if(recipe_.keep.nodes, [&](NodeId id) { return id.index >= model.node_limit(); });
    std::erase_if(recipe_.keep.values, [&](ValueId id) { return id.index >= model.value_limit(); });
  }
  preview_ = nullptr;
  restart();
}

void Optimizer::forget_choices_for_last_model() {
  end_fix();
  if (is_lossy()) recipe_ = commands::with_goal(recipe_, commands::Goal::identical);
  for (const Pass* pass : all_passes()) {
    if (pass->fidelity != Fidelity::lossy) continue;
    for (const PassOption& option : pass->options)
      recipe_.options.erase(option_key(*pass, option.name));
  }
  recipe_.keep = {};
  recipe_.budget = {};
  shown_ = false;
  storage_ = {};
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
  document_.set_bits(preview_ ? preview_->bits : NodeBits());
  document_.set_marks(shown_ && preview_ ? preview_->marks : nullptr);
  emit changed();
}

}  // namespace tare::ui
