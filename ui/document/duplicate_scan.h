// Keeps the list of what the open model stores more than once, scanning after every change.
#pragma once

#include <QObject>
#include <optional>
#include <vector>

#include "ui/document/document.h"

namespace tare::ui {

/// Equal weights, or a matrix and its transpose.
struct CopyGroup {
  /// Empty for a matrix and its transpose.
  std::optional<Digest> digest;
  TensorPtr tensor;
  std::vector<ValueId> copies;
  /// All that a filter can match, in lower case.
  QString search_text;

  uint64_t wasted_bytes() const { return tensor->bytes() * (copies.size() - 1); }
};

struct Copies {
  Snapshot model;
  /// By the name of their first copy.
  std::vector<CopyGroup> groups;
  uint64_t equal_bytes = 0;
  uint64_t transposed_bytes = 0;
};

class DuplicateScan : public QObject {
  Q_OBJECT

 public:
  explicit DuplicateScan(Document& document);

  /// From now on, a model that is opened is not read until proceed() is called.
  void defer_new_models() { defers_ = true; }
  void proceed();

  /// Also while it is deferred.
  bool running() const { return deferred_ || job_.running(); }
  /// Of the document's model. Null while running and after a failure.
  const std::shared_ptr<const Copies>& result() const { return result_; }
  const std::optional<JobFailure>& failure() const { return failure_; }
  void restart();

 signals:
  void changed();

 private:
  Document& document_;
  Job job_;
  std::shared_ptr<const Copies> result_;
  std::optional<JobFailure> failure_;
  bool defers_ = false;
  bool deferred_ = false;
};

}  // namespace tare::ui
