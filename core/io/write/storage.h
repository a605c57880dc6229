// The user's options for where weights are stored: parsing them, checking them, and listing the
// files that result.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/write/write_plan.h"

namespace tare {

inline constexpr uint64_t default_data_file_bytes = uint64_t{10} << 30;

/// Parses "500MB", "1.5 GiB" or a plain number of bytes. Throws a UsageError, also for zero.
uint64_t parse_size(std::string_view text);
/// A short text that parse_size() turns into exactly `bytes`.
std::string size_text(uint64_t bytes);

/// "keep", "embedded", "external".
std::string_view storage_name(StorageStyle style);
/// Throws a UsageError that lists the names.
StorageStyle parse_storage(std::string_view name);

/// Throws a UsageError if the options contradict each other.
void require_consistent(const WriteOptions& options);

/// Why the plan cannot be saved, or "". Embedding past protobuf's limit still gives a plan, since
/// passes may yet make the model fit; saving that plan throws this.
std::string storage_problem(const WritePlan& plan, const WriteOptions& options = {});

struct ListedFile {
  std::string name;
  uint64_t bytes = 0;
};

/// What saving will put in the target's folder: the models, then the data files that they share.
std::vector<ListedFile> list_files(std::span<const WritePlan> plans);
std::vector<ListedFile> list_files(const WritePlan& plan);

}  // namespace tare
