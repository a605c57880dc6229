// The part of a save that runs in the background, the same for every way to save the open model.
#pragma once

#include <optional>

#include "ui/common/notice_bar.h"
#include "ui/document/verify_session.h"

namespace tare::ui {

struct SaveJob {
  enum class Kind : uint8_t {
    model,      ///< Save and Save As.
    optimized,  ///< Optimize & Save: `recipe` runs first.
    part,       ///< Extract Part: the history's last step is the cut.
  };

  Kind kind = Kind::model;
  History history;
  std::filesystem::path path;
  WriteOptions storage;
  Recipe recipe;
  /// What the recipe calibrates on, and what its preview has learned already.
  InputChoice calibration;
  std::shared_ptr<const Study> study;
  commands::Overwrite overwrite = commands::Overwrite::no;
};

struct SaveJobResult {
  /// Nothing was done, since the user has yet to agree that a lossy result replaces this file.
  std::optional<std::filesystem::path> needs_consent;
  /// What the passes did, if any ran.
  std::optional<Outcome> outcome;
  Verification verification;
  /// Nothing if the files are as they were.
  std::optional<SavedModel> saved;
  Notice notice;
};

/// With `inputs`, verifies a result that is optimized here, or that is lossy.
SaveJobResult run_save(const SaveJob& request, std::span<const SavedModel> on_disk,
                       const std::optional<InputChoice>& inputs, const SkippableStep& verifying,
                       Progress& progress);

}  // namespace tare::ui
