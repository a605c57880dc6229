// The inputs that every run of the open model gets. The choice is remembered for each model.
#pragma once

#include <QObject>
#include <optional>

#include "core/measure/inputs/samples.h"
#include "core/pipeline/command_text.h"
#include "ui/document/document.h"

namespace tare::ui {

struct InputChoice {
  /// A file or a folder, as --inputs takes it. What it lacks, or all if it is empty, is generated.
  QString source;
  InputSizes sizes;
  /// As --image takes it.
  QString images;

  /// Throws if `images` makes no sense. Sizes of dimensions that `model` lacks are left out.
  InputOptions options(const Model& model) const;
  /// The same, for the command line.
  InputWords words(const Model& model) const;
  bool operator==(const InputChoice&) const = default;
};

class RunInputs : public QObject {
  Q_OBJECT

 public:
  struct Found {
    size_t samples = 0;
    InputSizes sizes;
  };

  /// The settings hold the choices for this many models, those that were used last.
  static constexpr qsizetype most_remembered = 50;

  explicit RunInputs(Document& document);

  const InputChoice& choice() const { return choice_; }
  void choose(InputChoice choice);

  /// What the choice comes to for the open model, once it is read; or why it does not fit.
  bool reading() const { return job_.running(); }
  const Found& found() const { return found_; }
  const std::optional<JobFailure>& failure() const { return failure_; }
  bool has_failed() const { return failure_ && !failure_->cancelled; }

 signals:
  /// What was measured on the earlier inputs no longer holds.
  void choice_changed();
  void summary_changed();

 private:
  void follow_model(bool fresh);
  void remember();
  void read();

  Document& document_;
  Job job_;
  InputChoice choice_;
  /// The model's file, as the choice was last stored for it.
  std::filesystem::path stored_for_;
  Found found_;
  std::optional<JobFailure> failure_;
};

}  // namespace tare::ui
