#pragma once

#include "fleet/hosting/zone_factory.h"

namespace reckon {

/// Whether this server can build the game from the matchmaker's settings, and what its step() then does. The matchmaker
/// hears both before it gives the server a zone.
class SettingsCheck {
 public:
  SettingsCheck(ZoneFactory& factory, const NodeCallbacks& callbacks) : factory_(factory), callbacks_(callbacks) {}

  void write_report(v1::LinkRequest& report);
  /// Returns whether there is news for the matchmaker.
  bool on_answered(const v1::LinkResponse& answer, Time now);

  [[nodiscard]] bool is_fit() const { return problem_.empty(); }

 private:
  void check(Time now);

  ZoneFactory& factory_;
  const NodeCallbacks& callbacks_;
  std::string description_;
  /// Kept, so that the world's zones start without building it again.
  std::shared_ptr<const Model> model_;
  std::string problem_;
  Time checked_at_;
  v1::StepHashes step_;
  bool step_reported_ = false;
  bool step_accepted_ = false;
};

}  // namespace reckon
