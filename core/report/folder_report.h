// The table of a folder that was optimized, for people and for scripts.
#pragma once

#include <string>

#include "core/commands/folder.h"

namespace tare {

/// "saved, verified", "saved, not verified", "failed".
std::string status_label(const commands::FolderRow& row);
/// Its verdict or the cause of its failure, and then its notes.
std::vector<std::string> row_sentences(const commands::FolderRow& row);
/// "Wrote 7 files, all verified. 1 failed."
std::string summarize(const commands::FolderResult& result);

std::string to_text(const commands::FolderResult& result);
std::string to_json(const commands::FolderResult& result);

}  // namespace tare
