#pragma once

#include "protocol/model/config.h"
#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// The `[send]` settings once `changes` are made. An error names the key.
inline Result<SendConfig> overridden(SettingValues settings, const v1::SendPolicy& changes) {
  if (changes.has_policy()) settings["send.policy"] = changes.policy();
  if (changes.has_rate_hz()) settings["send.rate_hz"] = changes.rate_hz();
  if (changes.has_k()) settings["send.k"] = changes.k();
  if (changes.has_position_tolerance_m()) settings["send.position_tolerance_m"] = changes.position_tolerance_m();
  if (changes.has_aim_tolerance_deg()) settings["send.aim_tolerance_deg"] = changes.aim_tolerance_deg();
  SettingsReader reader(settings, "");
  const Config config = read_config(reader);
  if (reader.problem()) return *reader.problem();
  return config.send;
}

}  // namespace reckon
