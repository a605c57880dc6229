#include "core/base/os/folder_removal.h"

#include <gmock/gmock.h>

#include "tests/support/models.h"

namespace tare {
namespace {

TEST(FolderRemoval, LargeFilesLoseTheirNamesAsSoonAsSmallOnes) {
  const testing::TempFolder folder;
  const std::filesystem::path inner = folder / "inner";
  create_directory(inner);
  for (int part = 0; part < 20; ++part) {
    testing::write_file(inner / std::to_string(part), "");
    resize_file(inner / std::to_string(part), uint64_t{1} << 30);
  }
  remove_folder(inner);
  EXPECT_THAT(folder.names(), ::testing::IsEmpty());
}

}  // namespace
}  // namespace tare
