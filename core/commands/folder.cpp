#include "core/commands/folder.h"

#include <algorithm>
#include <set>

#include "core/base/os/new_folder.h"
#include "core/commands/goals.h"
#include "core/commands/optimize.h"
#include "core/commands/variants.h"
#include "core/io/model_folder.h"
#include "core/io/read/reader.h"
#include "core/io/write/writer.h"

namespace tare::commands {
namespace {

namespace fs = std::filesystem;
using RowStatus = FolderRow::Status;

/// Why a file is a result, and so no model to start from; or "".
std::string why_no_source(const FolderRequest& request, const fs::path& file,
                          const std::vector<fs::path>& files) {
  if (request.writes_variants && is_named_as_variant(file)) return "it is a variant already";
  if (!request.writes_variants && !request.destination.empty()) return "";
  for (const fs::path& other : files) {
    if (optimized_path(other) == file)
      return fmt::format("it is the result for {}", other.filename().string());
  }
  return "";
}

void add_rows(const FolderRequest& request, const fs::path& source, std::vector<FolderRow>& rows) {
  const bool is_beside = request.destination.empty();
  const fs::path folder = is_beside ? source.parent_path() : request.destination;
  if (!request.writes_variants) {
    rows.push_back({source, is_beside ? optimized_path(source) : folder / source.filename()});
    return;
  }
  for (const Variant& variant : variants) {
    const std::string name = fmt::format("{}{}.onnx", source.stem().string(), variant.suffix);
    rows.push_back({source, folder / name, variant.dtype});
  }
}

/// Throws if the row would take the place of another model of the run, or of another result.
void require_own_place(const FolderRow& row, std::span<const FolderRow> rows) {
  for (const FolderRow& other : rows) {
    if (other.destination.empty() || other.source == row.source) continue;
    std::error_code ignored;
    if (fs::equivalent(row.destination, other.source, ignored))
      fail("it would replace {}, which is among the models", other.source.string());
    const bool is_same = other.destination.lexically_normal() == row.destination.lexically_normal();
    if (is_same && &other < &row)
      fail("the result for {} has that name too", other.source.string());
  }
}

/// Makes the failure of `step` that of the row.
void attempt_row(FolderRow& row, const std::function<void()>& step) {
  try {
    step();
  } catch (const PartlySaved&) {
    throw;
  } catch (const Cancelled&) {
    row.status = RowStatus::cancelled;
  } catch (const std::bad_alloc&) {
    row.status = RowStatus::failed;
    row.reason = "there is not enough memory";
  } catch (const std::exception& error) {
    row.status = RowStatus::failed;
    row.reason = error.what();
  }
}

/// Without the sizes and measures that are meant for other models.
VerifyOptions options_for_model(VerifyOptions options, const Model& model) {
  const InputSizes open = input_sizes(model);
  std::erase_if(options.inputs.sizes, [&](const auto& size) { return !open.contains(size.first); });
  std::erase_if(options.measures, [&](const auto& measure) {
    return std::ranges::none_of(*model.graph(main_graph).outputs, [&](const ValueInfo& output) {
      return model.value(output.value).name == measure.first;
    });
  });
  return options;
}

class FolderRun {
 public:
  FolderRun(const FolderRequest& request, Progress& progress)
      : request_(request), progress_(progress), result_(plan_folder(request)) {}

  FolderResult carry_out() && {
    check_options();
    std::optional<NewFolder> folder;
    if (!request_.destination.empty() && !request_.save.dry_run)
      folder.emplace(request_.destination);
    for (FolderRow& row : result_.rows) {
      if (row.status != RowStatus::waiting) continue;
      row.status = RowStatus::running;
      if (request_.watch) request_.watch(result_);
      attempt_row(row, [&] { make(row); });
    }
    if (request_.watch) request_.watch(result_);
    return std::move(result_);
  }

 private:
  /// An input, a size or a measure that suits no model at all is a mistake.
  void check_options() {
    const VerifyOptions& given = request_.save.verification;
    KeepList unmatched_keep = request_.recipe.keep;
    if (!given.inputs.is_given() && given.inputs.sizes.empty() && given.measures.empty() &&
        unmatched_keep.globs.empty())
      return;
    VerifyOptions unused = given;
    std::set<fs::path> opened;
    for (const FolderRow& row : result_.rows) {
      if (row.destination.empty() || opened.contains(row.source)) continue;
      FolderRow trial;
      attempt_row(trial, [&] {
        const Snapshot model = read_model(row.source, progress_);
        opened.insert(row.source);
        unmatched_keep = unmatched(unmatched_keep, *model);
        const VerifyOptions own = options_for_model(given, *model);
        for (const auto& size : own.inputs.sizes) unused.inputs.sizes.erase(size.first);
        for (const auto& measure : own.measures) unused.measures.erase(measure.first);
        read_samples(*model, own.inputs, progress_);
      });
      progress_.check();
      if (trial.status == RowStatus::failed && opened.contains(row.source))
        misfits_[row.source] = trial.reason;
    }
    if (opened.empty()) return;
    result_.unmatched = unmatched_keep.globs;
    if (misfits_.size() == opened.size())
      fail("the inputs fit none of the models: {}", misfits_.begin()->second);
    if (!unused.inputs.sizes.empty())
      fail<UsageError>("no model has an open dimension \"{}\"", unused.inputs.sizes.begin()->first);
    if (!unused.measures.empty())
      fail<UsageError>("no model has an output \"{}\"", unused.measures.begin()->first);
  }

  OptimizeRequest request_for(FolderRow& row) {
    // The variants of one model share what has been read of its weights.
    if (!model_ || model_path_ != row.source) {
      model_ = nullptr;
      model_ = read_model(row.source, progress_);
      model_path_ = row.source;
    }
    row.before_bytes = model_->origin().file_bytes();
    row.notes = model_->origin().warnings;
    OptimizeRequest one{History(model_), request_.recipe, row.destination, request_.storage,
                        request_.save};
    one.save.only_new_files = request_.save.overwrite == Overwrite::no;
    one.save.verification = options_for_model(request_.save.verification, *model_);
    one.calibrates_on_all = request_.save.verify == Verify::never;
    if (const auto misfit = misfits_.find(row.source); misfit != misfits_.end()) {
      one.save.verification.inputs = {.sizes = one.save.verification.inputs.sizes};
      row.notes.push_back(fmt::format(
          "It got generated inputs, since the given ones do not fit: {}.", misfit->second));
    }
    if (request_.writes_variants) {
      one.recipe =
          with_variant(one.recipe, *std::ranges::find(variants, row.variant, &Variant::dtype));
      one.storage = storage_for_variant(model_, one.recipe, one.storage, progress_);
    }
    return one;
  }

  bool would_be_useless(const OptimizeRequest& one) {
    const bool stores_as_before =
        one.storage.storage == StorageStyle::keep && !one.storage.data_file_bytes;
    return request_.destination.empty() && stores_as_before && only_saves_bytes(one.recipe) &&
           is_useless_copy(one.recipe,
                           optimize(model_, one.recipe, one.destination, progress_, one.storage));
  }

  void make(FolderRow& row) {
    progress_.check();
    const OptimizeRequest one = request_for(row);
    if (would_be_useless(one)) {
      row.status = RowStatus::skipped;
      row.reason = "it would save next to nothing";
      return;
    }
    const OptimizeResult made = run(one, progress_);
    row.after_bytes = made.outcome.after.file_bytes;
    row.files = list_files(made.outcome.plan);
    if (made.save.verification() != nullptr) row.verification = *made.save.verification();
    row.reason = made.save.failure;
    row.status = made.save.saved()    ? RowStatus::saved
                 : row.reason.empty() ? RowStatus::dry_run
                                      : RowStatus::failed;
    for (const PassReport& report : made.outcome.passes)
      std::ranges::copy(report.notes, std::back_inserter(row.notes));
    std::ranges::copy(made.save.notes, std::back_inserter(row.notes));
    if (!request_.writes_variants) return;
    if (fidelity_of(made.outcome) != Fidelity::lossy)
      row.notes.emplace_back("It has no weight that could be rounded.");
    if (std::string note = unfound_data_note(made.outcome.plan); !note.empty())
      row.notes.push_back(std::move(note));
  }

  const FolderRequest& request_;
  Progress& progress_;
  FolderResult result_;
  /// By source, why the given inputs do not fit it.
  std::map<fs::path, std::string> misfits_;
  Snapshot model_;
  fs::path model_path_;
};

}  // namespace

bool FolderRow::is_verified() const {
  return verification && verification->verdict == Verification::Verdict::passed;
}

size_t FolderResult::count(FolderRow::Status status) const {
  return std::ranges::count(rows, status, &FolderRow::status);
}

bool FolderResult::is_complete() const {
  return count(RowStatus::failed) + count(RowStatus::cancelled) == 0;
}

FolderResult plan_folder(const FolderRequest& request) {
  FolderResult result{.is_dry_run = request.save.dry_run};
  const std::vector<fs::path> files = expand_folders(request.paths);
  for (const fs::path& file : files) {
    if (std::string reason = why_no_source(request, file, files); reason.empty()) {
      add_rows(request, file, result.rows);
    } else {
      result.rows.push_back(
          {.source = file, .status = RowStatus::skipped, .reason = std::move(reason)});
    }
  }
  for (FolderRow& row : result.rows) {
    if (row.status != RowStatus::waiting) continue;
    attempt_row(row, [&] { require_own_place(row, result.rows); });
    if (row.status != RowStatus::waiting || request.save.overwrite == Overwrite::yes) continue;
    attempt_row(row, [&] { require_new(row.destination); });
    row.needs_overwrite = row.status == RowStatus::failed;
  }
  return result;
}

FolderResult run(const FolderRequest& request, Progress& progress) {
  return FolderRun(request, progress).carry_out();
}

}  // namespace tare::commands
