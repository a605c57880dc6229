// Checks a result by running it: the latest verdict, and the nodes in which its error arises.
#pragma once

#include <QObject>
#include <optional>

#include "core/pipeline/verify.h"
#include "ui/document/optimizer.h"
#include "ui/document/run_inputs.h"

namespace tare::ui {

struct Culprit {
  /// Its node and name are those in the model that the graph shows. The node may be gone.
  Cause cause;
  /// Lossy passes are told to leave it. It keeps the error that it had before.
  bool is_spared = false;
};

/// The causes of a verification, in `shown`, which is its original or a later snapshot of that.
std::vector<Culprit> culprits_in(const Model& shown, const Verification& verification);
/// "Not verified", for a run that ended in an error.
Verification failed_verification(const JobFailure& failure);

class VerifySession : public QObject {
  Q_OBJECT

 public:
  /// What is compared with the model as it was opened.
  enum class Subject : uint8_t {
    preview,  ///< The open model with the preview applied.
    changes,  ///< The open model.
  };

  VerifySession(Document& document, Optimizer& optimizer, RunInputs& inputs);

  RunInputs& inputs() const { return inputs_; }
  /// Whether Optimize & Save verifies, and any save of a lossy result. Kept in the settings.
  static bool runs_on_save();
  static void set_runs_on_save(bool runs);

  bool can_verify(Subject subject) const;
  /// The preview if it changes any number, or else the open model if that has; or nothing.
  std::optional<Subject> inexact_subject() const;
  void start(Subject subject);
  /// Also while a run waits for the preview.
  bool running() const { return job_.running() || is_due_; }
  /// Stops a run, and forgets the verdict.
  void clear();
  /// While it is, inexact_subject() is verified again after every change.
  void set_continuous(bool continuous);

  /// Gone as soon as what it is about changes.
  const std::optional<Verification>& result() const { return result_; }
  Subject subject() const { return subject_; }
  /// Takes the verdict of a save.
  void set_result(Verification result, Subject subject);

  /// Worst first. They stay during the run that follows set_spared(), so that more can be spared.
  const std::vector<Culprit>& culprits() const { return culprits_; }
  bool can_spare() const;
  /// Updates the preview, and verifies that.
  void set_spared(const std::string& name, bool spared);

 signals:
  void changed();

 private:
  void follow_optimizer();
  void forget();
  void resume();
  void list_culprits();

  Document& document_;
  Optimizer& optimizer_;
  RunInputs& inputs_;
  Job job_;
  /// The open model that all below is about.
  Snapshot model_;
  PreviewPtr preview_;
  Subject subject_ = Subject::preview;
  std::optional<Verification> result_;
  std::vector<Culprit> culprits_;
  /// Those that set_spared() was called for, which no later verdict would name.
  std::vector<Cause> spared_;
  bool is_continuous_ = false;
  /// The preview is to be verified as soon as it is ready.
  bool is_due_ = false;
  /// By the user, so nothing runs by itself until something changes.
  bool is_stopped_ = false;
};

}  // namespace tare::ui
