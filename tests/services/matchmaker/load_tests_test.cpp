#include "matchmaker/load_tests.h"

#include <gmock/gmock.h>

#include "placement/api_values.h"
#include "reports/bot_figures.h"
#include "support/paper_fleet.h"
#include "wire/buckets.h"
#include "wire/histogram.h"

namespace reckon::testing::loads {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class LoadTests : public ::testing::Test {
 protected:
  struct PaperWorker {
    v1::ReportRequest report;
    v1::ReportResponse orders;
    bool silent = false;
  };

  LoadTests() {
    for (size_t i = 0; i < workers_.size(); ++i) {
      workers_[i].report.mutable_worker()->set_id("worker-" + std::to_string(i));
      workers_[i].report.mutable_worker()->set_max_bots(i == 0 ? 300 : 100);
    }
    plan_.set_bots(100);
    *plan_.mutable_duration() = to_message(1min);
    run(200ms);
  }

  void run(Duration duration) {
    for (const Time end = fleet_.now + duration; fleet_.now < end;) {
      *fleet_.servers[0].report.mutable_server()->mutable_tick_duration() = to_message(ticks_);
      fleet_.run(200ms);
      for (PaperWorker& worker : workers_) {
        if (!worker.silent) worker.orders = granted(load_tests::report(*fleet_.store, worker.report, fleet_.now));
      }
      load_tests::advance(*fleet_.replica, fleet_.now);
    }
  }

  /// Each of its bots is in, and has measured one round trip.
  void play(size_t number, double rtt_ms, bool done = false) {
    PaperWorker& worker = workers_[number];
    v1::WorkerProgress& progress = *worker.report.mutable_progress();
    if (progress.load_test().empty()) progress.set_load_test(worker.orders.load_test());
    const int bots = number == 0 ? 75 : 25;
    RunResult result{bots, bots, 0, 10s, {.up_packets = 100 * static_cast<uint64_t>(bots)}};
    for (int i = 0; i < bots; ++i) result.measured.rtt_ms.add(rtt_ms);
    *progress.mutable_figures() = to_message(result);
    progress.set_all_in(true);
    progress.set_done(done);
    run(400ms);
  }

  Answer<v1::LoadTest> start() { return load_tests::start(*fleet_.replica, plan_, fleet_.now); }
  void begin() {
    granted(start());
    run(200ms);
    play(0, 10);
    play(1, 10);
  }
  v1::LoadTest latest() { return granted(load_tests::find(*fleet_.store, "", fleet_.now)); }

  PaperFleet fleet_;
  std::array<PaperWorker, 2> workers_;
  v1::LoadTestPlan plan_;
  Histogram ticks_{kTickBounds};
};

TEST_F(LoadTests, BotsAreSharedByRoomMeasuringWaitsForAllAndHistogramsAreMerged) {
  *plan_.mutable_max_tick_p99() = to_message(2ms);
  granted(start());
  EXPECT_THAT(refusal_in(start()), HasSubstr("running already"));
  ticks_.add(0.2);
  run(200ms);
  EXPECT_EQ(workers_[0].orders.bots(), 75);
  EXPECT_EQ(workers_[1].orders.first_bot(), 75);
  play(0, 10);
  EXPECT_FALSE(workers_[0].orders.measure());
  play(1, 200);
  EXPECT_TRUE(workers_[0].orders.measure());
  ticks_.add(0.001);
  play(0, 10, true);
  play(1, 200, true);

  EXPECT_EQ(latest().state(), v1::LOAD_TEST_STATE_PASSED) << "the slow tick came before the measuring";
  RunResult total;
  merge(total, latest().figures());
  EXPECT_NEAR(total.measured.rtt_ms.quantile(0.5), 10, 0.1);
  EXPECT_NEAR(total.measured.rtt_ms.quantile(0.99), 200, 1);
  EXPECT_EQ(total.per_bot_second(total.measured.up_packets), 10);
  EXPECT_TRUE(workers_[0].orders.load_test().empty());
}

TEST_F(LoadTests, EachThresholdThatIsPassedIsNamed) {
  *plan_.mutable_max_tick_p99() = to_message(2ms);
  *plan_.mutable_max_rtt_p99() = to_message(100ms);
  plan_.set_max_drops(24);
  begin();
  ticks_.add(0.01);
  workers_[1].silent = true;
  play(0, 150, true);
  run(11s);
  const v1::LoadTest test = latest();
  EXPECT_EQ(test.state(), v1::LOAD_TEST_STATE_FAILED);
  EXPECT_THAT(test.breaches(), ElementsAre(StartsWith("tick p99"), StartsWith("RTT p99"), StartsWith("25 bots")));
  EXPECT_EQ(test.drop_causes().at("lost with their worker"), 25);
}

TEST_F(LoadTests, OneThatIsStoppedIsJudgedOnWhatItHas) {
  EXPECT_EQ(refusal_in(load_tests::stop(*fleet_.store, "", fleet_.now)), "no load test is running");
  begin();
  granted(load_tests::stop(*fleet_.store, "", fleet_.now));
  play(0, 10, true);
  EXPECT_TRUE(workers_[1].orders.load_test().empty());
  EXPECT_EQ(latest().state(), v1::LOAD_TEST_STATE_STOPPING);
  play(1, 10, true);
  const std::string id = latest().id();
  granted(start());
  EXPECT_EQ(granted(load_tests::find(*fleet_.store, id, fleet_.now)).state(), v1::LOAD_TEST_STATE_PASSED);
}

TEST_F(LoadTests, APlanThatCannotRunIsRefusedWithItsFieldNamed) {
  plan_.set_bots(401);
  EXPECT_EQ(refusal_in(start()), "plan.bots: the 2 workers can run 400");
  plan_.set_tracks(true);
  EXPECT_THAT(refusal_in(start()), HasSubstr("0 workers that have tracks"));
  plan_.set_link("file=link.csv");
  EXPECT_THAT(refusal_in(start()), AllOf(StartsWith("plan.link"), HasSubstr("cannot use a file")));
  plan_.clear_duration();
  EXPECT_THAT(refusal_in(start()), StartsWith("plan.duration"));
}

}  // namespace
}  // namespace reckon::testing::loads
