#pragma once

#include "fleet/hosting/host.h"
#include "fleet/hosting/node_callbacks.h"

namespace reckon {

/// Finds out whether this server is cut off, in which case its zones may have been started elsewhere. It plays on,
/// since they may not have been, and has its clients ask the other servers in turn until it hears from the matchmaker
/// again.
class Isolation {
 public:
  Isolation(Host& host, const NodeCallbacks& callbacks) : host_(host), callbacks_(callbacks) {}

  void on_answered(Time now);
  void update(Time now);
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }

 private:
  void ask_at(const std::string& server);

  Host& host_;
  const NodeCallbacks& callbacks_;
  std::optional<Time> answered_;
  bool is_cut_off_ = false;
  Time next_turn_;
  size_t turns_ = 0;
};

}  // namespace reckon
