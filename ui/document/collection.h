// Several models side by side: which they are, which of them are ticked, and the weights that
// the ticked ones have in common. No weight of theirs is held in memory.
#pragma once

#include <QObject>
#include <optional>
#include <set>

#include "core/analysis/size/duplicates_across.h"
#include "ui/jobs/jobs.h"

namespace tare::ui {

struct ListedModel {
  std::filesystem::path path;
  /// Its path from the folder that all are in.
  std::string label;
  /// Null if it could not be read.
  Snapshot model;
  std::string problem;

  bool operator==(const ListedModel&) const = default;
};

struct Listing {
  /// The files and folders that were asked for.
  std::vector<std::filesystem::path> paths;
  std::filesystem::path folder;
  std::vector<ListedModel> models;

  /// Null for a path that is not listed.
  const ListedModel* find(const std::filesystem::path& path) const;
};
using ListingPtr = std::shared_ptr<const Listing>;

/// Reads the graphs. Models of `earlier` whose files are unchanged are kept, with their hashes.
ListingPtr list_models(const std::vector<std::filesystem::path>& paths, const Listing* earlier,
                       Progress& progress);

struct CommonWeights {
  ListingPtr listing;
  /// What the groups' model indices stand for.
  std::vector<Snapshot> models;
  std::vector<DuplicatesAcross> groups;
  uint64_t wasted_bytes = 0;
  /// For each model, the size of its weights that another model has too.
  std::map<const Model*, uint64_t> bytes_in_others;
};

class Collection : public QObject {
  Q_OBJECT

 public:
  explicit Collection(Jobs& jobs);

  /// Null while there is no list.
  const ListingPtr& listing() const { return listing_; }
  /// Ticks every model.
  void show(ListingPtr listing);
  /// For a later listing of the same paths. Ticks stay, and a model that is new gets none.
  void update(ListingPtr listing);

  bool is_ticked(const ListedModel& listed) const;
  void set_ticked(const ListedModel& listed, bool ticked);
  std::vector<Snapshot> ticked_models() const;

  bool scanning() const { return job_.running(); }
  /// Of the ticked models. Null while scanning and after a failure.
  const std::shared_ptr<const CommonWeights>& common() const { return common_; }
  const std::optional<JobFailure>& failure() const { return failure_; }
  void scan();

 signals:
  void listing_changed();
  /// A scan started or ended. One starts whenever the listing or the ticks change.
  void changed();

 private:
  Job job_;
  ListingPtr listing_;
  std::set<std::filesystem::path> ticked_;
  std::shared_ptr<const CommonWeights> common_;
  std::optional<JobFailure> failure_;
};

}  // namespace tare::ui
