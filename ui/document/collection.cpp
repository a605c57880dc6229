#include "ui/document/collection.h"

#include "core/base/error.h"
#include "core/commands/inspect.h"
#include "core/io/model_folder.h"
#include "core/io/read/reader.h"

namespace tare::ui {
namespace {

std::filesystem::path common_folder(const std::vector<ListedModel>& models) {
  std::filesystem::path folder = models.front().path.parent_path();
  for (const ListedModel& listed : models) {
    while (std::ranges::mismatch(folder, listed.path).in1 != folder.end() &&
           folder.has_relative_path()) {
      folder = folder.parent_path();
    }
  }
  return folder;
}

ListedModel read_listed(const std::filesystem::path& path, Progress& progress) {
  try {
    return {.path = path, .model = read_model(path, progress)};
  } catch (const Error& error) {
    progress.check();
    return {.path = path, .problem = error.what()};
  }
}

std::shared_ptr<const CommonWeights> find_common(const ListingPtr& listing,
                                                 const std::vector<Snapshot>& models,
                                                 Progress& progress) {
  auto common = std::make_shared<CommonWeights>(
      CommonWeights{listing, models, run(commands::DuplicatesRequest{models}, progress).groups});
  for (const Snapshot& model : models) common->bytes_in_others[model.get()] = 0;
  for (const DuplicatesAcross& group : common->groups) {
    common->wasted_bytes += group.wasted_bytes();
    if (!group.spans_models()) continue;
    for (const CopyInModel& copy : group.copies) {
      common->bytes_in_others[models[copy.model].get()] += group.tensor->bytes();
    }
  }
  return common;
}

}  // namespace

const ListedModel* Listing::find(const std::filesystem::path& path) const {
  const auto found = std::ranges::find(models, path.lexically_normal(), [](const auto& listed) {
    return listed.path.lexically_normal();
  });
  return found == models.end() ? nullptr : &*found;
}

ListingPtr list_models(const std::vector<std::filesystem::path>& paths, const Listing* earlier,
                       Progress& progress) {
  auto listing = std::make_shared<Listing>(Listing{paths});
  for (const std::filesystem::path& given : expand_folders(paths)) {
    const std::filesystem::path path = absolute(given);
    const ListedModel* known = earlier ? earlier->find(path) : nullptr;
    const bool is_current = known && known->model && known->model->origin().is_on_disk();
    listing->models.push_back(is_current ? *known : read_listed(path, progress));
  }
  listing->folder = common_folder(listing->models);
  for (ListedModel& listed : listing->models) {
    listed.label = listed.path.lexically_relative(listing->folder);
  }
  listing->folder = weakly_canonical(listing->folder);
  return listing;
}

Collection::Collection(Jobs& jobs) : job_(jobs, tr("Comparing the models' weights")) {}

void Collection::show(ListingPtr listing) {
  ticked_.clear();
  if (listing) {
    for (const ListedModel& listed : listing->models) ticked_.insert(listed.path);
  }
  update(std::move(listing));
}

void Collection::update(ListingPtr listing) {
  const ListingPtr still_shown = std::exchange(listing_, std::move(listing));
  common_ = nullptr;
  emit listing_changed();
  scan();
}

bool Collection::is_ticked(const ListedModel& listed) const {
  return listed.model && ticked_.contains(listed.path);
}

void Collection::set_ticked(const ListedModel& listed, bool ticked) {
  ticked_.erase(listed.path);
  if (ticked) ticked_.insert(listed.path);
  scan();
}

std::vector<Snapshot> Collection::ticked_models() const {
  std::vector<Snapshot> models;
  if (!listing_) return models;
  for (const ListedModel& listed : listing_->models) {
    if (is_ticked(listed)) models.push_back(listed.model);
  }
  return models;
}

void Collection::scan() {
  job_.drop();
  common_ = nullptr;
  failure_.reset();
  if (listing_) {
    job_.start_into([listing = listing_, models = ticked_models()](
                        Progress& progress) { return find_common(listing, models, progress); },
                    common_, failure_, [this] { emit changed(); });
  }
  emit changed();
}

}  // namespace tare::ui
