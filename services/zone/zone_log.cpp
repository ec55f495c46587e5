#include "zone/zone_log.h"

#include "os/log.h"
#include "placement/store/fault_tables.h"
#include "text/text.h"

namespace reckon {
namespace {

void log_incident(const Incident& incident) {
  const log::Level level = incident.is_problem ? log::Level::kWarning : log::Level::kInfo;
  const std::string zone = tables::hex(incident.zone);
  if (incident.zone == ZoneId{}) return log::write(level, incident.what, {{"detail", incident.detail}});
  incident.detail.empty() ? log::write(level, incident.what, {{"zone", zone}})
                          : log::write(level, incident.what, {{"zone", zone}, {"detail", incident.detail}});
}

void log_fault(const v1::FaultReport& fault) {
  const std::string& kind = v1::FaultKind_Name(fault.kind());
  log::error("rule fault", {{"fault", tables::fault_id(fault.id())},
                            {"zone", tables::hex(fault.lease().zone())},
                            {"tick", fault.tick()},
                            {"hook", fault.hook()},
                            {"player", fault.player()},
                            {"kind", lower_case(kind.substr(kind.rfind('_') + 1))},
                            {"detail", fault.message()},
                            {"backtrace", fault.backtrace()}});
}

void log_rules(LogLevel level, ZoneId zone, Tick tick, std::string_view text) {
  constexpr std::array kLevels = {log::Level::kInfo, log::Level::kWarning, log::Level::kError};
  log::write(kLevels[static_cast<size_t>(level)], "rules",
             {{"zone", tables::hex(zone)}, {"tick", tick.count}, {"text", std::string(text)}});
}

}  // namespace

NodeCallbacks logging_callbacks() { return {.log = log_incident, .log_fault = log_fault, .log_rules = log_rules}; }

}  // namespace reckon
