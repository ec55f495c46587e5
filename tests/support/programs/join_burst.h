#pragma once

#include <list>

#include "auth/keys.h"
#include "support/programs/redis.h"

namespace reckon::testing {

/// A real matchmaker with two zone servers and 8,000 seats, and a crowd that calls it all at once.
class JoinBurst {
 public:
  enum class Call : uint8_t { kGrpcJoin, kHttpJoin, kTicket };
  static constexpr std::array kCallNames = {"gRPC join", "HTTP join", "ticket"};
  /// How many got "ok", "too_fast", "full", or else each message.
  using Answers = std::map<std::string, int>;

  struct Outcome {
    Answers answers;
    Duration took{};
    /// As the matchmaker counted them.
    int shed = 0;
    /// Times that the matchmaker took its store to be down, and that a zone server lost its link.
    int unready = 0;
    int links_lost = 0;
    /// Of an operator who lists the servers throughout.
    int admin_failures = 0;
    Duration slowest_admin_call{};
  };

  /// Returns once every zone is running.
  explicit JoinBurst(bool redis);
  [[nodiscard]] Outcome run(Call call, int callers) const;

 private:
  [[nodiscard]] Answers call_all(Call call, int callers) const;
  [[nodiscard]] int links_lost() const;

  Scratch scratch_;
  KeyRing keys_;
  std::optional<Redis> redis_;
  std::optional<Process> matchmaker_;
  std::list<Process> servers_;
};

}  // namespace reckon::testing
