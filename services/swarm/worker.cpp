#include "swarm/worker.h"

#include "net/net_address.h"
#include "os/failure.h"
#include "os/log.h"
#include "os/system.h"
#include "placement/api_values.h"
#include "reports/bot_figures.h"

namespace reckon {
namespace {

constexpr Duration kWorkerReportInterval = 250ms;
/// Bots that nobody can stop are not left running.
constexpr Duration kOrphanedAfter = 1min;
constexpr size_t kMaxDropCauses = 32;

MatchmakerClient::Target as_worker(const Worker::Options& options, const std::string& id) {
  MatchmakerClient::Target target = options.matchmaker;
  target.key = options.worker_key;
  target.subject = id;
  return target;
}

}  // namespace

Worker::Worker(const ServerGame& game, Options options)
    : game_(game), options_(std::move(options)), id_(random_hex(12)), client_(as_worker(options_, id_)) {
  allow_sockets(options_.max_bots);
  const auto collect = [this](Scrape& scrape) {
    figures_.copy().collect(scrape);
    scrape.gauge("reckon_swarm_linked", "1 while the matchmaker answers this worker's reports.", linked_ ? 1 : 0);
  };
  metrics_ = serve_metrics(options_.metrics, {collect, [] { return true; }, [this] { return registered_.load(); }});
  log::info("worker started", {{"worker", id_}, {"metrics", to_string(metrics_->address())}});
}

Worker::~Worker() { end_part(); }

void Worker::run(const std::atomic<bool>& stop) {
  do {
    report();
  } while (!sleep_unless(stop, kWorkerReportInterval));
  // It reports nothing more, so that a load test that it leaves counts its bots as lost.
}

void Worker::report() {
  v1::ReportRequest request;
  *request.mutable_progress() = progress_.copy();
  const v1::BotFigures& figures = request.progress().figures();
  v1::Worker& self = *request.mutable_worker();
  self.set_id(id_);
  self.set_max_bots(options_.max_bots);
  self.set_has_tracks(options_.tracks.has_value());
  self.set_bots(request.progress().done() ? 0 : figures.connected() - figures.disconnects());
  const Answer<v1::ReportResponse> orders = client_.call<v1::ReportResponse>(request);
  if (orders) {
    if (!linked_.exchange(true)) log::info("registered with the matchmaker");
    registered_ = true;
    answered_at_ = system_clock().now();
    obey(*orders);
    return;
  }
  const Refusal& refusal = orders.error();
  if (!registered_ && refusal.code != Refusal::Code::kUnavailable && refusal.code != Refusal::Code::kFull) {
    throw Failure("the matchmaker turned this worker down: " + refusal.message);
  }
  if (linked_.exchange(false) || answered_at_ == Time()) {
    log::warning("waiting for the matchmaker", {{"cause", refusal.message}});
    answered_at_ = system_clock().now();
  }
  if (system_clock().now() - answered_at_ <= kOrphanedAfter) return;
  orphaned_ = true;
  end_part();
}

void Worker::obey(const v1::ReportResponse& orders) {
  may_measure_ = orders.measure() && orders.load_test() == test_;
  if (orders.load_test() == test_) return;
  end_part();
  if (orders.load_test().empty()) return;
  test_ = orders.load_test();
  log::info("starting bots", {{"load_test", test_}, {"bots", int64_t{orders.bots()}}});
  progress_.with([&](v1::WorkerProgress& progress) {
    progress.Clear();
    progress.set_load_test(test_);
  });
  stop_playing_ = orphaned_ = false;
  player_ = std::thread([this, orders] { play(orders); });
}

void Worker::end_part() {
  stop_playing_ = true;
  if (player_.joinable()) player_.join();
}

void Worker::play(const v1::ReportResponse& orders) {
  const v1::LoadTestPlan& plan = orders.plan();
  const auto no_files = [](const std::string&) -> Result<std::string> {
    return Error{"a worker reads no files for a load test"};
  };
  try {
    if (std::cmp_greater(orders.bots(), options_.max_bots)) throw Failure("they are more than its --max-bots");
    if (plan.tracks() && !options_.tracks) throw Failure("it has no tracks");
    const std::vector<std::string> behaviours(plan.behaviours().begin(), plan.behaviours().end());
    const auto swarm = std::make_unique<Swarm>(
        game_,
        Swarm::Options{.matchmaker = options_.matchmaker,
                       .bots = static_cast<int>(orders.bots()),
                       .duration = to_duration(plan.duration()),
                       .ramp = to_duration(plan.ramp()),
                       .casting = plan.tracks() ? *options_.tracks
                                                : value_or_throw(Casting::named(game_, behaviours), "behaviours"),
                       .link = value_or_throw(LinkConfig::parse(plan.link(), no_files), "link"),
                       .seed = plan.seed(),
                       .first_bot = orders.first_bot(),
                       .may_measure = [this] { return may_measure_.load(); }});
    Swarm::Status last = swarm->run(stop_playing_, [this](const Swarm::Status& status) { note(status, false); });
    if (orphaned_) {
      last.failures["stopped early: the worker lost the matchmaker"] = last.result.connected - last.result.disconnects;
      last.result.disconnects = last.result.connected;
    }
    note(last, true);
  } catch (const Failure& failure) {
    Swarm::Status status;
    status.failures[std::string("could not start: ") + failure.what()] = static_cast<int>(orders.bots());
    note(status, true);
  }
  figures_.with([](SwarmMetrics& figures) { figures.finish(); });
  log::info("the bots have stopped", {{"load_test", orders.load_test()}});
}

void Worker::note(const Swarm::Status& status, bool done) {
  figures_.with([&](SwarmMetrics& figures) { figures.update(status); });
  // What was counted while joining is no part of the test.
  const RunResult& result = status.result;
  v1::BotFigures figures =
      to_message(status.measuring ? result : RunResult{result.bots, result.connected, result.disconnects});
  progress_.with([&](v1::WorkerProgress& progress) {
    progress.set_all_in(status.all_in);
    progress.set_done(done);
    progress.mutable_figures()->Swap(&figures);
    progress.set_busy(status.busy);
    progress.clear_drop_causes();
    for (const auto& [cause, count] : status.failures) {
      auto& causes = *progress.mutable_drop_causes();
      causes[causes.size() < kMaxDropCauses ? cause : "were lost for other reasons"] += count;
    }
  });
}

}  // namespace reckon
