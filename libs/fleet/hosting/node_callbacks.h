#pragma once

#include <functional>

#include "authority/history/recorder.h"
#include "reckon/v1/fleet.pb.h"

namespace reckon {

/// Something for the log.
struct Incident {
  bool is_problem = false;
  const char* what = "";
  ZoneId zone{};
  std::string detail;
};

/// What a zone server's decisions need from the program around them.
struct NodeCallbacks {
  std::function<void(const Incident&)> log = [](const Incident&) {};
  /// May be empty.
  std::function<std::unique_ptr<RecordingSink>(const v1::Lease&)> record;
};

}  // namespace reckon
