#pragma once

#include <map>
#include <set>

#include "fleet/hosting/host.h"
#include "fleet/hosting/node_callbacks.h"

namespace reckon {

/// Only a client can tell whether clients can reach a server. For each that the matchmaker doubts, this has a few try.
class ReachTrials {
 public:
  /// One client that fails may have a bad link of its own.
  static constexpr size_t kLeastClients = 2;

  ReachTrials(Host& host, const NodeCallbacks& callbacks) : host_(host), callbacks_(callbacks) {}

  void on_answered(const v1::LinkResponse& answer, Time now);
  /// For a move that no client could follow.
  void note_unreached(const std::string& server);
  void write_report(v1::LinkRequest& report);

 private:
  void begin(const std::string& server, Time now);
  void conclude();

  Host& host_;
  const NodeCallbacks& callbacks_;
  /// By doubted server: when it is to be tried.
  std::map<std::string, Time> due_;
  Time ends_;
  size_t turns_ = 0;
  std::set<std::string> unreached_;
};

}  // namespace reckon
