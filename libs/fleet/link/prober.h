#pragma once

#include <map>

#include "fleet/hosting/host.h"

namespace reckon {

/// Asks the servers that have stopped reporting whether they are alive, for the matchmaker.
class Prober {
 public:
  explicit Prober(Host& host) : host_(host) {}

  void on_answered(const v1::LinkResponse& answer, Time now);
  /// Returns whether a verdict has changed.
  bool update(Time now);
  void write_report(v1::LinkRequest& report, Time now) const;
  /// Some server has not answered.
  [[nodiscard]] bool is_in_doubt() const;

  /// Where those are. The program is to find out whether their machines refuse datagrams there.
  [[nodiscard]] std::vector<Address> unanswered() const;
  void note_refused(const Address& address, Time now);

 private:
  struct Probe {
    /// Nothing while there is no verdict yet.
    std::optional<bool> answered;
    Time refused;
  };

  Host& host_;
  std::map<std::string, Probe> probes_;
  std::optional<Time> answered_;
  /// When the matchmaker answered after a gap.
  Time came_back_;
};

}  // namespace reckon
