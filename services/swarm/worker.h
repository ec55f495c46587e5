#pragma once

#include "reckon/v1/worker.pb.h"
#include "swarm/swarm_metrics.h"

namespace reckon {

/// Runs its part of each load test that the matchmaker hands out.
class Worker {
 public:
  struct Options {
    /// With the backend key, which the bots join with.
    MatchmakerClient::Target matchmaker;
    NamedKey worker_key;
    int max_bots = 0;
    std::optional<Casting> tracks;
    Address metrics;
  };

  /// Or a Failure.
  Worker(const ServerGame& game, Options options);
  ~Worker();

  /// Until `stop`. A Failure if the matchmaker turns it down before it has ever registered.
  void run(const std::atomic<bool>& stop);

 private:
  void report();
  void obey(const v1::ReportResponse& orders);
  void play(const v1::ReportResponse& orders);
  void note(const Swarm::Status& status, bool done);
  void end_part();

  const ServerGame& game_;
  const Options options_;
  const std::string id_;
  MatchmakerClient client_;
  Guarded<v1::WorkerProgress> progress_;
  Guarded<SwarmMetrics> figures_;
  /// The load test that it last had a part in.
  std::string test_;
  Time answered_at_;
  std::atomic<bool> registered_ = false;
  std::atomic<bool> linked_ = false;
  std::atomic<bool> may_measure_ = false;
  std::atomic<bool> stop_playing_ = false;
  std::atomic<bool> orphaned_ = false;
  std::thread player_;
  std::unique_ptr<HttpServer> metrics_;
};

}  // namespace reckon
