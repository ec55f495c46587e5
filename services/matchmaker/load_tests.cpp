#include "matchmaker/load_tests.h"

#include "lab/network/link_config.h"
#include "placement/admin/fleet_totals.h"
#include "placement/api_values.h"
#include "placement/seats/player_name.h"
#include "reckon/v1/records.pb.h"
#include "reports/bot_figures.h"

namespace reckon::load_tests {
namespace {

/// Each holds a worker's latest ReportRequest.
constexpr const char* kWorkers = "workers";
constexpr Duration kWorkerLifetime = 10s;
/// A worker that has been silent for longer is given no new part.
constexpr const char* kHeard = "workers-heard";
constexpr Duration kHeardLifetime = 2s;
constexpr size_t kMaxWorkers = 128;
constexpr uint32_t kMaxBotsOfWorker = 60'000;
constexpr const char* kEndedTests = "load-tests";
constexpr size_t kMaxEndedTests = 1000;
constexpr Duration kTestLifetime = 24h;
constexpr int kMaxStopAttempts = 8;

/// A LoadTestRecord.
Ref latest_test() { return {"meta", "load-test"}; }
/// A LoadTest.
Ref ended_test(const std::string& id) { return {kEndedTests, id}; }
/// A ReportResponse. It is apart from the record, which is too long to read for each report.
Ref orders_for(const std::string& worker) { return {"worker-orders", worker}; }

std::optional<Refusal> check_plan(const v1::LoadTestPlan& plan) {
  const auto within = [](const google::protobuf::Duration& message, Duration least) {
    return to_duration(message) >= least && to_duration(message) <= 24h;
  };
  if (plan.bots() == 0) return invalid("plan.bots is required");
  if (!within(plan.duration(), 1ms)) return invalid("plan.duration must be above zero, and at most 24 hours");
  if (!within(plan.ramp(), 0s)) return invalid("plan.ramp must be from zero to 24 hours");
  if (!within(plan.max_tick_p99(), 0s)) return invalid("plan.max_tick_p99 must be from zero to 24 hours");
  if (!within(plan.max_rtt_p99(), 0s)) return invalid("plan.max_rtt_p99 must be from zero to 24 hours");
  if (plan.behaviours_size() > 32) return invalid("plan.behaviours has more than 32 names");
  if (plan.tracks() && !plan.behaviours().empty()) return invalid("plan.behaviours cannot go with tracks");
  for (const std::string& name : plan.behaviours()) {
    if (auto refusal = check_text("plan.behaviours: a name", name, 64)) return refusal;
  }
  if (plan.link().size() > 1024) return invalid("plan.link is over 1024 bytes");
  const auto no_files = [](const std::string&) -> Result<std::string> {
    return Error{"a load test cannot use a file"};
  };
  if (const auto link = LinkConfig::parse(plan.link(), no_files); !link)
    return invalid("plan.link: " + link.error().message);
  return std::nullopt;
}

void add_orders(const v1::LoadTestRecord& record, Transaction& transaction) {
  const v1::LoadTest& test = record.load_test();
  for (const v1::LoadTestPart& part : record.parts()) {
    if (test.state() >= v1::LOAD_TEST_STATE_STOPPING) {
      transaction.erase(orders_for(part.worker()));
      continue;
    }
    v1::ReportResponse orders;
    orders.set_load_test(test.id());
    *orders.mutable_plan() = test.plan();
    orders.set_first_bot(part.first_bot());
    orders.set_bots(part.bots());
    orders.set_measure(test.state() == v1::LOAD_TEST_STATE_MEASURING);
    transaction.put(orders_for(part.worker()), orders.SerializeAsString(), 1min);
  }
}

bool save(Store& store, const std::optional<std::string>& before, const v1::LoadTestRecord& record, Time now) {
  Transaction change;
  change.require(latest_test(), before);
  change.put(latest_test(), record.SerializeAsString(), kTestLifetime);
  const v1::LoadTest& test = record.load_test();
  if (is_over(test)) change.put(ended_test(test.id()), test.SerializeAsString(), kTestLifetime);
  add_orders(record, change);
  return store.commit(change, now) == Commit::kDone;
}

void hear_from_workers(Store& store, v1::LoadTestRecord& record, Time now) {
  std::vector<Ref> refs;
  for (const v1::LoadTestPart& part : record.parts()) refs.push_back({kWorkers, part.worker()});
  const auto stored = store.get(refs, now);
  for (int i = 0; i < record.parts_size(); ++i) {
    v1::LoadTestPart& part = *record.mutable_parts(i);
    v1::WorkerProgress& progress = *part.mutable_progress();
    if (progress.done()) continue;
    const auto latest = tables::parse<v1::ReportRequest>(stored[i]);
    if (latest.progress().load_test() == record.load_test().id()) {
      progress = latest.progress();
    } else if (!stored[i]) {
      const uint32_t playing = progress.figures().connected() - progress.figures().disconnects();
      uint32_t unexplained = part.bots();
      for (const auto& [cause, count] : progress.drop_causes()) unexplained -= std::min(count, unexplained);
      (*progress.mutable_drop_causes())["lost with their worker"] = std::max(playing, unexplained);
      progress.mutable_figures()->set_disconnects(progress.figures().connected());
      progress.set_done(true);
    } else if (record.load_test().state() == v1::LOAD_TEST_STATE_STOPPING) {
      // It had not begun.
      progress.set_done(true);
    }
    progress.mutable_figures()->set_bots(part.bots());
  }
}

void note_ticks(const FleetView& view, v1::LoadTestRecord& record) {
  auto& spans = *record.mutable_ticks();
  Histogram of_the_gone(kTickBounds);
  for (auto span = spans.begin(); span != spans.end();) {
    const bool gone = view.server(span->first) == nullptr;
    if (gone) add_growth(of_the_gone, span->second.first(), span->second.last());
    span = gone ? spans.erase(span) : std::next(span);
  }
  *spans[""].mutable_last() = to_message(of_the_gone);
  for (const auto& [id, server] : view.servers) {
    v1::TickSpan& span = spans[id];
    if (!span.has_first()) *span.mutable_first() = server.status().tick_duration();
    *span.mutable_last() = server.status().tick_duration();
  }
}

/// Returns how many ticks were measured.
uint64_t sum_up(v1::LoadTestRecord& record) {
  v1::LoadTest& test = *record.mutable_load_test();
  RunResult total;
  test.clear_drop_causes();
  test.set_worker_busy(0);
  for (const v1::LoadTestPart& part : record.parts()) {
    merge(total, part.progress().figures());
    test.set_worker_busy(std::max(test.worker_busy(), part.progress().busy()));
    for (const auto& [cause, count] : part.progress().drop_causes()) (*test.mutable_drop_causes())[cause] += count;
  }
  Histogram ticks(kTickBounds);
  for (const auto& [server, span] : record.ticks()) add_growth(ticks, span.first(), span.last());
  *test.mutable_figures() = to_message(total);
  test.set_tick_p50_ms(1000 * ticks.quantile(0.5));
  test.set_tick_p99_ms(1000 * ticks.quantile(0.99));
  test.set_rtt_p99_ms(total.measured.rtt_ms.quantile(0.99));
  const bool joining = test.state() == v1::LOAD_TEST_STATE_JOINING;
  test.set_drops(total.disconnects + (joining ? 0 : total.bots - total.connected));
  return ticks.count();
}

void judge(v1::LoadTest& test, uint64_t ticks) {
  const v1::LoadTestPlan& plan = test.plan();
  const auto check = [&](const char* name, bool measured, double p99_ms, const google::protobuf::Duration& limit) {
    const double limit_ms = to_milliseconds(to_duration(limit));
    if (!measured) test.add_breaches(fmt::format("no {} was measured", name));
    if (p99_ms > limit_ms)
      test.add_breaches(fmt::format("{} p99 was {:.4g} ms, over {:.4g} ms", name, p99_ms, limit_ms));
  };
  if (plan.has_max_tick_p99()) check("tick", ticks > 0, test.tick_p99_ms(), plan.max_tick_p99());
  if (plan.has_max_rtt_p99())
    check("RTT", test.figures().rtt_ms().counts_size() > 0, test.rtt_p99_ms(), plan.max_rtt_p99());
  if (test.drops() > plan.max_drops()) {
    test.add_breaches(fmt::format("{} bots were dropped or never got in, over {}", test.drops(), plan.max_drops()));
  }
  test.set_state(test.breaches().empty() ? v1::LOAD_TEST_STATE_PASSED : v1::LOAD_TEST_STATE_FAILED);
}

}  // namespace

Answer<v1::ReportResponse> report(Store& store, const v1::ReportRequest& request, Time now) {
  const v1::Worker& worker = request.worker();
  if (auto refusal = check_text("worker.id", worker.id(), 64)) return *refusal;
  if (worker.max_bots() == 0 || worker.max_bots() > kMaxBotsOfWorker)
    return invalid("worker.max_bots must be from 1 to 60000");
  const v1::BotFigures& figures = request.progress().figures();
  if (figures.disconnects() > figures.connected() || figures.connected() > worker.max_bots()) {
    return invalid("progress.figures counts more bots than there can be");
  }
  Transaction heartbeat{.limits = {{kWorkers, kMaxWorkers}}};
  heartbeat.put({kWorkers, worker.id()}, request.SerializeAsString(), kWorkerLifetime);
  heartbeat.put({kHeard, worker.id()}, worker.SerializeAsString(), kHeardLifetime);
  if (store.commit(heartbeat, now) != Commit::kDone)
    return Refusal{Refusal::Code::kFull, "there are 128 workers already"};
  return tables::parse<v1::ReportResponse>(store.get_one(orders_for(worker.id()), now));
}

std::vector<v1::Worker> workers(Store& store, Time now) {
  Store::Entries entries = store.list(kHeard, now);
  std::ranges::sort(entries);
  std::vector<v1::Worker> found(entries.size());
  std::ranges::transform(entries, found.begin(),
                         [](const auto& entry) { return tables::parse<v1::Worker>(entry.second); });
  return found;
}

size_t count_workers(Store& store, Time now) { return store.count({kHeard}, now).front(); }

Answer<v1::LoadTest> start(Replica& replica, const v1::LoadTestPlan& plan, Time now) {
  if (auto refusal = check_plan(plan)) return *refusal;
  const Refusal one_is_running{Refusal::Code::kWrongState, "a load test is running already"};
  const std::optional<std::string> before = replica.store().get_one(latest_test(), now);
  if (before && !is_over(tables::parse<v1::LoadTestRecord>(before).load_test())) return one_is_running;
  if (replica.store().count({kEndedTests}, now).front() >= kMaxEndedTests) {
    return Refusal{Refusal::Code::kFull, "there have been 1,000 load tests in the last 24 hours"};
  }

  std::vector<v1::Worker> able = workers(replica.store(), now);
  std::erase_if(able, [&](const v1::Worker& worker) { return plan.tracks() && !worker.has_tracks(); });
  uint64_t room = 0;
  for (const v1::Worker& worker : able) room += worker.max_bots();
  if (room < plan.bots()) {
    return Refusal{Refusal::Code::kWrongState, fmt::format("plan.bots: the {} workers{} can run {}", able.size(),
                                                           plan.tracks() ? " that have tracks" : "", room)};
  }
  v1::LoadTestRecord record;
  uint32_t given = 0;
  for (const v1::Worker& worker : able) {
    const auto bots = static_cast<uint32_t>(uint64_t{plan.bots() - given} * worker.max_bots() / room);
    room -= worker.max_bots();
    if (bots == 0) continue;
    v1::LoadTestPart& part = *record.add_parts();
    part.set_worker(worker.id());
    part.set_first_bot(std::exchange(given, given + bots));
    part.set_bots(bots);
  }
  v1::LoadTest& test = *record.mutable_load_test();
  test.set_id(tables::hex(replica.setup.entropy.draw<uint64_t>()));
  *test.mutable_plan() = plan;
  test.set_state(v1::LOAD_TEST_STATE_JOINING);
  test.set_workers(record.parts_size());
  test.mutable_figures()->set_bots(plan.bots());
  if (!save(replica.store(), before, record, now)) return one_is_running;
  return test;
}

Answer<v1::LoadTest> find(Store& store, const std::string& id, Time now) {
  const auto stored = store.get({latest_test(), ended_test(id)}, now);
  if (stored[1]) return tables::parse<v1::LoadTest>(stored[1]);
  v1::LoadTest latest = tables::parse<v1::LoadTestRecord>(stored[0]).load_test();
  if (stored[0] && (id.empty() || id == latest.id())) return latest;
  return Refusal{Refusal::Code::kNotFound, "id: there is no such load test"};
}

Answer<v1::LoadTest> stop(Store& store, const std::string& id, Time now) {
  for (int attempt = 0; attempt < kMaxStopAttempts; ++attempt) {
    const std::optional<std::string> before = store.get_one(latest_test(), now);
    auto record = tables::parse<v1::LoadTestRecord>(before);
    v1::LoadTest& test = *record.mutable_load_test();
    if (!before || is_over(test) || (!id.empty() && id != test.id())) {
      return Refusal{Refusal::Code::kWrongState, id.empty() ? "no load test is running" : "id: it is not running"};
    }
    test.set_state(v1::LOAD_TEST_STATE_STOPPING);
    if (save(store, before, record, now)) return test;
  }
  return Refusal{Refusal::Code::kUnavailable, "the load test kept changing; try again"};
}

void advance(Replica& replica, Time now) {
  if (!replica.settled(now)) return;
  const std::optional<std::string> before = replica.store().get_one(latest_test(), now);
  auto record = tables::parse<v1::LoadTestRecord>(before);
  v1::LoadTest& test = *record.mutable_load_test();
  if (!before || is_over(test)) return;

  hear_from_workers(replica.store(), record, now);
  const auto every_part = [&](const auto& passes) {
    return std::ranges::all_of(record.parts(), passes, &v1::LoadTestPart::progress);
  };
  if (test.state() == v1::LOAD_TEST_STATE_JOINING &&
      every_part([](const v1::WorkerProgress& progress) { return progress.all_in() || progress.done(); })) {
    test.set_state(v1::LOAD_TEST_STATE_MEASURING);
  }
  if (test.state() == v1::LOAD_TEST_STATE_MEASURING) note_ticks(*replica.view(), record);
  const uint64_t ticks = sum_up(record);
  if (every_part([](const v1::WorkerProgress& progress) { return progress.done(); })) judge(test, ticks);
  save(replica.store(), before, record, now);
}

}  // namespace reckon::load_tests
