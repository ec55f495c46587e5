#include "matchmaker/meters.h"

namespace reckon {
namespace {

constexpr std::array kGrpcCodeNames = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

}  // namespace

Meters::Meters(const Queues& queues) {
  counts_.with([&](Counts& counts) {
    for (const auto& [name, queue] : queues) counts.queues[name];
  });
}

void Meters::count_join(const Refusal* refusal) {
  JoinOutcome outcome = JoinOutcome::kSeated;
  if (refusal != nullptr) {
    switch (refusal->code) {
      case Refusal::Code::kFull:
        outcome = JoinOutcome::kFull;
        break;
      case Refusal::Code::kTooFast:
        outcome = JoinOutcome::kLimited;
        break;
      case Refusal::Code::kBanned:
        outcome = JoinOutcome::kBanned;
        break;
      case Refusal::Code::kUnavailable:
        outcome = JoinOutcome::kUnavailable;
        break;
      default:
        outcome = JoinOutcome::kRefused;
    }
  }
  counts_.with([&](Counts& counts) { ++counts.joins.of(outcome); });
}

void Meters::count(const QueueEvents& events) {
  counts_.with([&](Counts& counts) {
    for (const std::string& queue : events.matches) ++counts.queues[queue].matches;
    for (const auto& [name, outcome, waited] : events.tickets) {
      const auto queue = counts.queues.find(name);
      if (queue == counts.queues.end()) continue;
      ++queue->second.tickets.of(outcome);
      if (outcome == TicketOutcome::kMatched || outcome == TicketOutcome::kBackfilled) {
        queue->second.wait.add(to_seconds(waited));
      }
    }
  });
}

void Meters::count_pass(Duration took) {
  counts_.with([&](Counts& counts) { counts.passes.add(to_seconds(took)); });
}

void Meters::add_rpc(const std::string& method, bool streams) {
  counts_.with([&](Counts& counts) {
    OfRpc& rpc = counts.rpcs[method];
    if (!streams) rpc.duration.emplace(kLatencyBounds);
  });
}

void Meters::count_rpc(const std::string& method, int code, Duration took) {
  counts_.with([&](Counts& counts) {
    OfRpc& rpc = counts.rpcs[method];
    ++rpc.by_code[code];
    if (rpc.duration) rpc.duration->add(to_seconds(took));
  });
}

void Meters::collect(Scrape& scrape) const {
  const Counts counts = counts_.copy();
  scrape.counters("reckon_joins_total", "Joins that this replica answered.", "outcome", kJoinOutcomeNames,
                  counts.joins);
  for (const auto& [name, queue] : counts.queues) {
    for (size_t i = 0; i < kTicketOutcomeNames.size(); ++i) {
      scrape.counter("reckon_tickets_total", "What this replica did to tickets.", static_cast<double>(queue.tickets[i]),
                     {{"queue", name}, {"outcome", kTicketOutcomeNames[i]}});
    }
  }
  for (const auto& [name, queue] : counts.queues) {
    scrape.counter("reckon_matches_total", "Matches that this replica made.", static_cast<double>(queue.matches),
                   {{"queue", name}});
  }
  for (const auto& [name, queue] : counts.queues) {
    scrape.histogram("reckon_queue_wait_seconds", "How long a ticket waited for its match.", queue.wait,
                     {{"queue", name}});
  }
  scrape.histogram("reckon_matching_pass_seconds", "One pass over all the queues.", counts.passes);
  scrape.counter("reckon_admin_changes_total", "Changes that operators made.", static_cast<double>(admin_changes_));
  for (const auto& [method, rpc] : counts.rpcs) {
    for (const auto& [code, count] : rpc.by_code) {
      scrape.counter("reckon_rpcs_total", "gRPC calls that have ended.", static_cast<double>(count),
                     {{"method", method}, {"code", kGrpcCodeNames.at(code)}});
    }
  }
  for (const auto& [method, rpc] : counts.rpcs) {
    if (!rpc.duration) continue;
    scrape.histogram("reckon_rpc_duration_seconds", "Time to answer a gRPC call.", *rpc.duration, {{"method", method}});
  }
}

}  // namespace reckon
