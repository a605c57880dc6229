#include "ui/jobs/jobs.h"

#include <QTest>
#include <QThread>
#include <latch>

#include <gmock/gmock.h>

#include "core/base/error.h"

namespace tare::ui {
namespace {

class JobsTest : public ::testing::Test {
 protected:
  void wait_for_jobs() {
    ASSERT_TRUE(QTest::qWaitFor([this] { return jobs_.idle(); }, 60000));
  }

  Jobs jobs_;
};

TEST_F(JobsTest, WorksOnAnotherThreadAndDeliversOnThisOne) {
  Job job(jobs_);
  QThread* worker = nullptr;
  QThread* receiver = nullptr;
  job.start([](Progress&) { return QThread::currentThread(); },
            [&](QThread* thread) {
              worker = thread;
              receiver = QThread::currentThread();
            });
  wait_for_jobs();
  EXPECT_EQ(receiver, QThread::currentThread());
  EXPECT_NE(worker, receiver);
}

TEST_F(JobsTest, DropsTheResultOfARestartedOrDestroyedJob) {
  std::vector<int> results;
  const auto note = [&](int result) { results.push_back(result); };
  Job job(jobs_);
  job.start([](Progress&) { return 1; }, note);
  job.start([](Progress&) { return 2; }, note);
  Job(jobs_).start([](Progress&) { return 3; }, note);
  wait_for_jobs();
  EXPECT_THAT(results, ::testing::ElementsAre(2));
}

TEST_F(JobsTest, ReportsTheCauseOfAFailure) {
  Job job(jobs_);
  JobFailure seen;
  job.start([](Progress&) -> int { throw Error("the disk is full"); }, [](int) { FAIL(); },
            [&](const JobFailure& failure) { seen = failure; });
  wait_for_jobs();
  EXPECT_EQ(seen.message, "the disk is full");
  EXPECT_FALSE(seen.cancelled);
}

TEST_F(JobsTest, ACancelIsAnsweredWhileTheWorkIsStuckWhichThenCannotCommit) {
  Job job(jobs_, "Saving");
  std::latch started(1);
  std::latch unstuck(1);
  std::vector<bool> cancels;
  bool wrote = false;
  job.start(
      [&](Progress& progress) {
        started.count_down();
        unstuck.wait();
        progress.commit();
        return wrote = true;
      },
      [](bool) { FAIL(); }, [&](const JobFailure& end) { cancels.push_back(end.cancelled); });
  started.wait();
  jobs_.cancel_activity();
  jobs_.cancel_activity();
  EXPECT_TRUE(QTest::qWaitFor([&] { return !job.running(); }, 60000));
  EXPECT_FALSE(jobs_.activity());
  unstuck.count_down();
  wait_for_jobs();
  EXPECT_THAT(cancels, ::testing::ElementsAre(true));
  EXPECT_FALSE(wrote);
}

TEST_F(JobsTest, WorkThatHasCommittedIsDeliveredHoweverLateAfterACancel) {
  Job job(jobs_, "Saving");
  std::latch committed(1);
  std::latch unstuck(1);
  bool delivered = false;
  job.start(
      [&](Progress& progress) {
        progress.commit();
        committed.count_down();
        unstuck.wait();
        return true;
      },
      [&](bool result) { delivered = result; });
  committed.wait();
  jobs_.cancel_activity();
  QTest::qWait(300);
  unstuck.count_down();
  wait_for_jobs();
  EXPECT_TRUE(delivered);
}

}  // namespace
}  // namespace tare::ui
