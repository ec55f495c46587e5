#pragma once

#include <atomic>
#include <thread>

#include "os/guarded.h"
#include "rpc/matchmaker_client.h"
#include "wire/time.h"

namespace reckon {

/// Fetches each bot's connect token from the matchmaker, on threads of its own, spread over the ramp.
class Joiner {
 public:
  struct Joined {
    size_t bot = 0;
    Answer<v1::JoinResponse> answer;
  };

  Joiner(MatchmakerClient::Target target, size_t bots, Duration ramp, const std::string& name_prefix);
  ~Joiner();

  /// Those that have been answered since the last call.
  std::vector<Joined> take();

 private:
  void run();
  Answer<v1::JoinResponse> join(size_t bot);

  MatchmakerClient client_;
  size_t bots_;
  Duration ramp_;
  Time started_;
  /// Two swarms must not use the same names, or each would take over the other's players.
  std::string name_prefix_;
  std::atomic<size_t> next_bot_ = 0;
  std::atomic<bool> stopping_ = false;
  Guarded<std::optional<Refusal>> hopeless_;
  Guarded<std::vector<Joined>> joined_;
  std::vector<std::thread> threads_;
};

}  // namespace reckon
