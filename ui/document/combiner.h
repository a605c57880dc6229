// What the user wants done with the ticked models of a Collection, and its preview, which is
// computed again whenever a choice changes. Nothing is written here.
#pragma once

#include "core/commands/optimize.h"
#include "core/pipeline/registry.h"
#include "ui/document/collection.h"

namespace tare::ui {

using CombinationPtr = std::shared_ptr<const Combination>;

class Combiner : public QObject {
  Q_OBJECT

 public:
  using Kind = Combination::Kind;

  /// Waits for the collection's scan, whose hashes the passes then reuse.
  Combiner(Jobs& jobs, Collection& collection);

  /// Until one is chosen, merging if the models hold a pair of decoders, and sharing otherwise.
  Kind kind() const;
  void set_kind(Kind kind);

  /// The decoder without past, and the one with. Null where none was found or chosen.
  const std::array<Snapshot, 2>& decoders() const { return decoders_; }
  void set_decoder(size_t role, const Snapshot& model);

  const Preset& preset() const { return *preset_; }
  void set_preset(const Preset& preset);

  /// Whether the passes leave the nodes and weights of that name alone, in every model.
  bool keeps(const std::string& name) const { return kept_.contains(name); }
  void set_kept(const std::string& name, bool kept);

  /// The merged model's file, or the folder of the shared models.
  std::filesystem::path target() const;
  void set_target(const std::filesystem::path& target);

  /// What is left to choose before there can be a preview, or nothing.
  QString obstacle() const;
  /// While running(), it is for earlier choices, or null.
  const CombinationPtr& preview() const { return preview_; }
  bool running() const { return job_.running() || collection_.scanning(); }
  bool ready() const { return preview_ && !running(); }
  const std::optional<JobFailure>& failure() const { return failure_; }
  void retry();
  /// For another list of models. The preset stays.
  void forget_choices();

 signals:
  void changed();

 private:
  void follow_collection();
  void start_afresh();
  void restart();

  Collection& collection_;
  Job job_;
  std::optional<Kind> kind_;
  std::array<Snapshot, 2> decoders_;
  const Preset* preset_ = &find_preset(default_preset);
  std::set<std::string> kept_;
  std::map<Kind, std::filesystem::path> targets_;
  CombinationPtr preview_;
  std::optional<JobFailure> failure_;
};

}  // namespace tare::ui
