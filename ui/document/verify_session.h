// Checks a result by running it: the inputs that the user chose, and the latest verdict.
#pragma once

#include <QObject>
#include <optional>

#include "core/pipeline/verify.h"
#include "ui/document/optimizer.h"

namespace tare::ui {

struct VerifyInputs {
  /// An .npz or .npy file. Inputs that it lacks, or all if it is empty, are generated.
  std::filesystem::path file;
  InputSizes sizes;

  /// Reads the file, so it belongs in a job. Sizes of dimensions that `model` lacks are left out.
  VerifyOptions options(const Model& model) const;
};

class VerifySession : public QObject {
  Q_OBJECT

 public:
  /// What is compared with the model as it was opened.
  enum class Subject : uint8_t {
    preview,  ///< The open model with the preview applied.
    changes,  ///< The open model.
  };

  VerifySession(Document& document, Optimizer& optimizer);

  const VerifyInputs& inputs() const { return inputs_; }
  void set_inputs(VerifyInputs inputs) { inputs_ = std::move(inputs); }
  /// Whether Optimize & Save verifies, and any save of a lossy result over its source. Kept in the
  /// settings.
  static bool runs_on_save();
  static void set_runs_on_save(bool runs);

  bool can_verify(Subject subject) const;
  void start(Subject subject);
  bool running() const { return job_.running(); }
  /// Stops a run, and forgets the verdict.
  void clear();

  /// Gone as soon as what it is about changes.
  const std::optional<Verification>& result() const { return result_; }
  Subject subject() const { return subject_; }
  /// Takes the verdict of a save.
  void set_result(Verification result, Subject subject);

 signals:
  void changed();

 private:
  void follow_optimizer();

  Document& document_;
  Optimizer& optimizer_;
  Job job_;
  VerifyInputs inputs_;
  Subject subject_ = Subject::preview;
  std::optional<Verification> result_;
};

}  // namespace tare::ui
