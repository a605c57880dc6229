// Saves that are killed, or that meet a failing disk, a changing source or too few descriptors.

#include <cerrno>
#include <map>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "core/base/os/staging_folder.h"
#include "core/base/parallel.h"
#include "core/io/write/report_file.h"
#include "core/io/write/writer.h"
#include "core/ir/queries.h"
#include "core/pipeline/combine.h"
#include "tests/support/faults.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/saving.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
namespace fs = std::filesystem;

constexpr WriteOptions in_one_file{.storage = StorageStyle::external};
constexpr WriteOptions a_file_each{.data_file_bytes = 4096};
constexpr WriteOptions two_to_a_file{.data_file_bytes = 8192};

/// `count` weights of 4096 bytes, which another seed makes differ.
Snapshot seeded_weights(int seed, int count = 3) {
  std::string list;
  for (int index = 0; index < count; ++index)
    list += fmt::format("{}float[32,32] w{} = {{{}}}", index > 0 ? "," : "", index, seed + index);
  return parse("g () => () <" + list + "> {}");
}

std::string all_weights(const Snapshot& model) {
  std::string bytes;
  for (const ValueId value : weights(*model))
    bytes += stored_tensor(*model, value)->data->read_all();
  return bytes;
}

void store(const Snapshot& model, const fs::path& path, const WriteOptions& options) {
  Progress progress;
  save(plan_write(model, path, options), progress);
}

void share_into(const std::vector<fs::path>& sources, const fs::path& folder) {
  Progress progress;
  std::vector<Snapshot> models(sources.size());
  std::ranges::transform(sources, models.begin(), open_model);
  save_combination(plan_share(models, {}, folder, progress), progress);
}

std::map<std::string, std::string> folder_contents(const TempFolder& folder) {
  std::map<std::string, std::string> files;
  for (const std::string& name : folder.names())
    files[name] = fs::is_regular_file(folder / name) ? read_file(folder / name) : "a folder";
  return files;
}

using FolderAction = std::function<void(const TempFolder&)>;

/// Kills `save_new` at each of its steps in a fresh folder, and has `check` look at what is left.
void kill_at_every_step(const FolderAction& prepare, const FolderAction& save_new,
                        const FolderAction& check) {
  int step = 0;
  for (bool killed = true; killed && !::testing::Test::HasFailure(); ++step) {
    SCOPED_TRACE(step);
    const TempFolder folder;
    prepare(folder);
    killed = killed_before_step(step, [&] { save_new(folder); });
    check(folder);
  }
  EXPECT_GT(step, 6);
}

class SaveFaults : public ::testing::Test {
 protected:
  /// Saving another model over m.onnx gives this error, and leaves the folder as it was.
  std::string harmless_error(const std::function<std::string(const Action&)>& run) {
    store(old_model, target, in_one_file);
    const auto before = folder_contents(folder);
    std::string error = run([&] { store(new_model, target, in_one_file); });
    EXPECT_TRUE(folder_contents(folder) == before) << error;
    EXPECT_THAT(error, Not(HasSubstr(".m.onnx.tare-")));
    return error;
  }
  std::string harmless_error(const std::vector<Calls>& calls, int error) {
    return harmless_error(
        [&](const Action& action) { return error_with_failing(calls, error, action); });
  }

  const Snapshot old_model = seeded_weights(1);
  const Snapshot new_model = seeded_weights(11);
  TempFolder folder;
  fs::path target = folder / "m.onnx";
};

TEST_F(SaveFaults, KilledWhileWritingANewFile) {
  kill_at_every_step(
      [](const TempFolder&) {},
      [&](const TempFolder& at) { store(new_model, at / "m.onnx", a_file_each); },
      [&](const TempFolder& at) {
        EXPECT_TRUE(!fs::exists(at / "m.onnx") ||
                    all_weights(open_model(at / "m.onnx")) == all_weights(new_model));
        store(new_model, at / "m.onnx", {});
        EXPECT_THAT(at.names(), ElementsAre("m.onnx"));
      });
}

TEST_F(SaveFaults, KilledWhileSavingInPlace) {
  const auto save_again = [](const TempFolder& at) {
    save_model(open_model(at / "m.onnx"), at / "m.onnx");
  };
  kill_at_every_step(
      [](const TempFolder& at) {
        // The weight moves, so the old model over the new data would be wrong.
        write_file(at / "m.onnx_data", counting_floats(3000));
        write_external_model(at / "m.onnx", {{"m.onnx_data", 4000}});
      },
      save_again,
      [&](const TempFolder& at) {
        EXPECT_TRUE(all_weights(open_model(at / "m.onnx")) == counting_floats(1024, 1000));
        save_again(at);
        EXPECT_THAT(at.names(), ElementsAre("m.onnx", "m.onnx_data"));
      });
}

TEST_F(SaveFaults, KilledWhileReplacingThreePartsByTwo) {
  kill_at_every_step(
      [&](const TempFolder& at) { store(old_model, at / "m.onnx", a_file_each); },
      [&](const TempFolder& at) { store(new_model, at / "m.onnx", two_to_a_file); },
      [&](const TempFolder& at) {
        const Snapshot survivor = open_model(at / "m.onnx");
        const std::string found = all_weights(survivor);
        EXPECT_TRUE(found == all_weights(old_model) || found == all_weights(new_model));
        store(survivor, at / "m.onnx", in_one_file);
        EXPECT_THAT(at.names(), ElementsAre("m.onnx", "m.onnx.data"));
      });
}

TEST_F(SaveFaults, KilledWhileReplacingSharedModels) {
  const TempFolder older;
  for (const int seed : {0, 1}) {
    const std::string name = seed == 0 ? "a.onnx" : "b.onnx";
    store(seeded_weights(seed + 1), older / name, {});
    store(seeded_weights(seed + 11), folder / name, {});
  }
  const auto share_from = [](const TempFolder& from, const TempFolder& at) {
    share_into({from / "a.onnx", from / "b.onnx"}, at.path());
  };
  kill_at_every_step([&](const TempFolder& at) { share_from(older, at); },
                     [&](const TempFolder& at) { share_from(folder, at); },
                     [&](const TempFolder& at) {
                       for (const char* name : {"a.onnx", "b.onnx"}) {
                         const std::string found = all_weights(open_model(at / name));
                         EXPECT_TRUE(found == all_weights(open_model(older / name)) ||
                                     found == all_weights(open_model(folder / name)));
                       }
                       share_from(at, at);
                       EXPECT_THAT(at.names(), ElementsAre("a.onnx", "b.onnx", "shared.data"));
                     });
}

TEST_F(SaveFaults, AFullOrFailingDiskIsNamedAndHarmsNothing) {
  EXPECT_THAT(harmless_error({Calls::reserve}, ENOSPC), HasSubstr("m.onnx.data: No space left"));
  EXPECT_THAT(harmless_error({Calls::write}, ENOSPC), HasSubstr("m.onnx.data: No space left"));
  EXPECT_THAT(harmless_error({Calls::write}, EIO), HasSubstr("m.onnx.data: Input/output error"));
  EXPECT_THAT(harmless_error({Calls::sync}, EIO), HasSubstr("m.onnx.data: Input/output error"));
  EXPECT_THAT(harmless_error({Calls::rename}, EIO),
              AllOf(HasSubstr("m.onnx.data"), HasSubstr("Input/output error")));
}

TEST_F(SaveFaults, AnErrorThatComesBeforeTheFinalSyncIsNotLost) {
  constexpr uint64_t floats = 18 << 20;
  write_file(folder / "w.bin", "");
  fs::resize_file(folder / "w.bin", 4 * floats);
  write_external_model(folder / "in.onnx", {{"w.bin", 0, floats}});
  EXPECT_THAT(error_with_failing({Calls::write_back}, EIO,
                                 [&] { save_model(open_model(folder / "in.onnx"), target); }),
              HasSubstr("m.onnx.data: Input/output error"));
  EXPECT_THAT(folder.names(), ElementsAre("in.onnx", "w.bin"));
}

TEST_F(SaveFaults, AReadOnlyFolderIsNamed) {
  const std::string error = harmless_error([&](const Action& action) {
    fs::permissions(folder.path().parent_path(), fs::perms{0755});
    fs::permissions(folder.path(), fs::perms{0555});
    std::string message = error_without_privilege(action);
    fs::permissions(folder.path(), fs::perms::owner_all);
    return message;
  });
  EXPECT_THAT(error, HasSubstr(folder.path().string() + ": Permission denied"));
}

TEST_F(SaveFaults, ASourceThatCannotBeReadIsNamed) {
  store(old_model, target, in_one_file);
  const Snapshot model = open_model(target);
  const auto before = folder_contents(folder);
  EXPECT_THAT(error_with_failing({Calls::read}, EIO, [&] { save_model(model, folder / "o.onnx"); }),
              AllOf(HasSubstr("cannot read"), HasSubstr("m.onnx.data: Input/output error")));
  EXPECT_TRUE(folder_contents(folder) == before);
}

TEST_F(SaveFaults, TheBytesAreTheSameWhateverTheFileSystemCanDo) {
  // In memory the kernel is asked to copy, which on ext4 it is not.
  const StagingFolder shared_memory("/dev/shm/tare-test");
  // A staging folder is locked, and a save into it would wait.
  const fs::path in_memory = shared_memory.path() / "models";
  fs::create_directory(in_memory);
  const std::vector<Calls> optional{Calls::reserve, Calls::link, Calls::kernel_copy};
  constexpr uint64_t floats = 1'100'001;
  std::string expected = counting_floats(1024);
  expected.resize(65536);
  expected += counting_floats(floats, 100'000);
  for (const fs::path& place : {folder.path(), in_memory}) {
    for (const std::vector<Calls>& lacking : {optional, {}}) {
      const fs::path model = place / "m.onnx";
      write_file(place / "m.onnx.data", counting_floats(100'000 + floats));
      write_external_model(model, {{"m.onnx.data"}, {"m.onnx.data", 400'000, floats}});
      EXPECT_EQ(
          error_with_failing(lacking, EOPNOTSUPP, [&] { save_model(open_model(model), model); }),
          "no error");
      EXPECT_TRUE(read_file(place / "m.onnx.data") == expected) << place << lacking.size();
      EXPECT_EQ(std::distance(fs::directory_iterator(place), {}), 2);
    }
  }
}

TEST_F(SaveFaults, AnErrorHalfwayThroughTheRenamesLeavesAWholeModel) {
  Progress progress;
  store(old_model, target, in_one_file);
  StagedSave staged(plan_write(new_model, target, a_file_each), progress);
  fs::create_directories(folder / "m_1.onnx.data/in the way");
  EXPECT_THAT(error_of([&] { staged.commit(progress); }), HasSubstr("m_1.onnx.data"));
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(old_model));
  EXPECT_FALSE(fs::exists(folder / "m_0.onnx.data"));
}

TEST_F(SaveFaults, AnErrorAtTheSecondOfTwoModelsPutsTheFirstBack) {
  store(old_model, target, {});
  const std::string before = read_file(target);
  Progress progress;
  StagedSave staged({plan_write(new_model, target), plan_write(new_model, folder / "n.onnx")},
                    progress);
  fs::create_directories(folder / "n.onnx/in the way");
  EXPECT_THAT(error_of([&] { staged.commit(progress); }), HasSubstr("n.onnx"));
  EXPECT_TRUE(read_file(target) == before);
}

TEST_F(SaveFaults, RenamesThatCannotBeTakenBackAreNoOrdinaryFailure) {
  store(old_model, target, {});
  Progress progress;
  StagedSave staged({plan_write(new_model, target), plan_write(new_model, folder / "n.onnx")},
                    progress);
  fs::create_directories(folder / "n.onnx/in the way");
  EXPECT_THAT(error_with_failing({Calls::link}, EOPNOTSUPP, [&] { staged.commit(progress); }),
              HasSubstr("Some files were replaced"));
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(new_model));
}

TEST_F(SaveFaults, AnErrorOnceTheNewModelIsInPlaceIsOnlyANote) {
  store(old_model, target, in_one_file);
  Progress progress;
  StagedSave staged(plan_write(new_model, target, in_one_file), progress);
  fs::remove(folder / "m.onnx.data");
  fs::create_directories(folder / "m.onnx.data/in the way");
  EXPECT_THAT(staged.commit(progress), ::testing::Contains(HasSubstr("m.onnx.data.tare-1")));
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(new_model));
}

TEST_F(SaveFaults, ACancelCountsUntilTheCommit) {
  Progress progress;
  {
    StagedSave staged(plan_write(new_model, target, in_one_file), progress);
    progress.cancel();
    EXPECT_FALSE(progress.committed());
    EXPECT_EQ(error_of([&] { staged.commit(progress); }), "cancelled");
  }
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST_F(SaveFaults, WhatReplacesAFileCommits) {
  Progress saving;
  save(plan_write(new_model, target), saving);
  EXPECT_TRUE(saving.committed());
  Progress reporting;
  write_report(folder / "report.txt", "text", {}, reporting);
  EXPECT_TRUE(reporting.committed());
}

TEST_F(SaveFaults, OfTwoSavesToOnePathTheLaterCommitIsRefused) {
  Progress progress;
  StagedSave first(plan_write(old_model, target, in_one_file), progress);
  {
    StagedSave second(plan_write(new_model, target, a_file_each), progress);
    first.commit(progress);
    EXPECT_THAT(error_of([&] { second.commit(progress); }),
                HasSubstr("m.onnx: another program wrote it meanwhile"));
  }
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(old_model));
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data"));
}

TEST_F(SaveFaults, SavesThatRaceNeverMixTheirFiles) {
  // Unequal counts, so that one's model with the other's data file is neither.
  const std::array models{seeded_weights(1, 3), seeded_weights(50, 4)};
  for (int round = 0; round < 20; ++round) {
    std::array<std::string, 2> errors;
    parallel_for(2, [&](size_t side) {
      errors[side] = error_of([&] { store(models[side], target, in_one_file); });
    });
    EXPECT_THAT(errors, AllOf(::testing::Contains("no error"),
                              ::testing::Each(AnyOf("no error", HasSubstr("meanwhile")))));
    EXPECT_THAT(all_weights(open_model(target)),
                AnyOf(all_weights(models[0]), all_weights(models[1])));
    ASSERT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data"));
  }
}

TEST_F(SaveFaults, ASourceThatIsRewrittenOrShortenedIsNamed) {
  for (const size_t floats : {100, 3 * 1024}) {
    store(old_model, target, in_one_file);
    const Snapshot model = open_model(target);
    const fs::path data = folder / "m.onnx.data";
    const auto written = fs::last_write_time(data);
    write_file(data, counting_floats(floats));
    fs::last_write_time(data, written + std::chrono::seconds(1));
    EXPECT_THAT(error_of([&] { save_model(model, folder / "out.onnx"); }),
                HasSubstr("m.onnx.data has changed on disk"));
    EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data"));
  }
}

TEST_F(SaveFaults, ADeletedSourceIsSavedWhileItIsOpenAndNamedOtherwise) {
  store(old_model, target, in_one_file);
  const Snapshot model = open_model(target);
  fs::remove(folder / "m.onnx.data");
  save_model(model, folder / "out.onnx");
  EXPECT_TRUE(all_weights(open_model(folder / "out.onnx")) == all_weights(old_model));

  std::vector<Snapshot> crowding_the_cache(40);
  for (Snapshot& each : crowding_the_cache) each = open_model(folder / "out.onnx");
  EXPECT_THAT(error_of([&] { all_weights(model); }), HasSubstr("m.onnx.data: No such file"));
  // Nor does it block on what has taken its place.
  ASSERT_EQ(::mkfifo((folder / "m.onnx.data").c_str(), 0600), 0);
  EXPECT_THAT(error_of([&] { all_weights(model); }), HasSubstr("m.onnx.data has changed"));
}

TEST_F(SaveFaults, PipesAndDevicesAreNeitherReadNorReplaced) {
  ASSERT_EQ(::mkfifo((folder / "pipe.onnx").c_str(), 0600), 0);
  EXPECT_THAT(error_of([&] { open_model(folder / "pipe.onnx"); }), HasSubstr("a pipe"));
  EXPECT_THAT(error_of([&] { save_model(old_model, folder / "pipe.onnx"); }), HasSubstr("a pipe"));
  fs::create_symlink("/dev/zero", folder / "zeros");
  write_external_model(folder / "z.onnx", {{"zeros"}});
  EXPECT_THAT(error_of([&] { open_model(folder / "z.onnx"); }),
              AnyOf(HasSubstr("outside the model's folder"), HasSubstr("a device")));
  // Replacing a data file looks at the models beside it.
  store(old_model, target, in_one_file);
  store(new_model, target, in_one_file);
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(new_model));
}

TEST_F(SaveFaults, MoreDataFilesThanDescriptorsAreSavedInPlaceAndStayReadable) {
  const Snapshot many = seeded_weights(1, 100);
  const OpenFileLimit limit(80);
  store(many, target, a_file_each);
  {
    const Snapshot before = open_model(target);
    save_model(before, target);
    EXPECT_EQ(open_model(target)->origin().data_files.size(), 100);
    store(before, target, in_one_file);
    EXPECT_TRUE(all_weights(before) == all_weights(many));
  }
  EXPECT_TRUE(all_weights(open_model(target)) == all_weights(many));
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data"));
}

TEST_F(SaveFaults, PathsMayHoldSpacesOtherScriptsAndLinks) {
  fs::create_directory(folder / "模型 новая");
  fs::create_directory_symlink("模型 новая", folder / "a link");
  store(old_model, folder / "模型 новая/نموذج 1.onnx", two_to_a_file);
  save_model(open_model(folder / "a link/نموذج 1.onnx"), folder / "模型 новая/نموذج 1.onnx");
  EXPECT_TRUE(all_weights(open_model(folder / "a link/نموذج 1.onnx")) == all_weights(old_model));
  EXPECT_TRUE(fs::exists(folder / "a link/نموذج 1_1.onnx.data"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "a link"), {}), 3);
}

TEST_F(SaveFaults, EveryLinkOnTheWayToNeededDataIsProtected) {
  write_file(folder / "blob", counting_floats(1024));
  fs::create_symlink("blob", folder / "m.onnx.data");
  fs::create_symlink("m.onnx.data", folder / "w.bin");
  write_external_model(folder / "other.onnx", {{"w.bin"}});
  EXPECT_THAT(error_of([&] { store(old_model, target, in_one_file); }),
              HasSubstr("m.onnx.data, which other.onnx still needs"));
}

}  // namespace
}  // namespace tare::testing
