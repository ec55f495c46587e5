#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bazaar/trader.h"
#include "lab/bots/bot.h"

namespace reckon::testing {

/// The bazaar's traders, on any network, and the audit of what their clients have in the end.
class Market {
 public:
  Market(const Cipher& cipher, std::string_view link_text, int slots);

  /// It does not trade until set_open().
  Bot& add(Bytes token, DatagramSink& network, uint64_t seed, Time now);
  void set_open(bool is_open);

  /// Each is playing, and has been sent its bag.
  [[nodiscard]] bool is_ready() const;
  /// What is wrong. Some time after it has closed, nothing should be.
  [[nodiscard]] std::vector<std::string> audit() const;
  /// Over all traders.
  [[nodiscard]] int total(int32_t bazaar::Player::* counter) const;
  [[nodiscard]] const Measurements& measured() const { return troupe_.measurements; }

  std::vector<std::unique_ptr<Bot>> bots;

 private:
  void audit_items(std::vector<std::string>& faults) const;
  void audit_kills(std::vector<std::string>& faults) const;
  void audit_chat(std::vector<std::string>& faults) const;

  Bot::Troupe troupe_;
  int slots_;
  std::vector<bazaar::Trader*> traders_;
};

}  // namespace reckon::testing
