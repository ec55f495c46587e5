#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "common/guarded.h"
#include "common/matchmaker_client.h"

namespace reckon {

/// The zone server's thread for the matchmaker. It sends the latest report, hands back the answer, and retries for as
/// long as it takes: play never waits for it. Only the newest report and the newest answer are kept, since each
/// states everything.
class FleetLink {
 public:
  /// `on_answer` is called on the link's thread when take_answer() has something.
  FleetLink(MatchmakerClient::Target target, v1::LinkRequest first_report, std::function<void()> on_answer);
  ~FleetLink() { stop(); }

  /// Says goodbye, if the matchmaker is there.
  void stop();
  void set_report(v1::LinkRequest report);
  std::optional<v1::LinkResponse> take_answer();

  /// The matchmaker has accepted this server at least once.
  [[nodiscard]] bool accepted() const { return accepted_; }
  [[nodiscard]] bool linked() const { return linked_; }
  /// Set if the matchmaker turned this server down before it had ever accepted it, so that waiting will not help.
  [[nodiscard]] std::optional<std::string> rejection() const { return rejection_.copy(); }

 private:
  void run();
  void note_failure(const Refusal& refusal);

  MatchmakerClient client_;
  std::function<void()> on_answer_;
  Guarded<v1::LinkRequest> report_;
  Guarded<std::optional<v1::LinkResponse>> answer_;
  Guarded<std::optional<std::string>> rejection_;
  std::atomic<bool> accepted_ = false;
  std::atomic<bool> linked_ = false;
  std::atomic<bool> stopping_ = false;
  std::optional<Refusal::Code> logged_failure_;
  std::thread thread_;
};

}  // namespace reckon
