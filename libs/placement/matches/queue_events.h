#pragma once

#include <array>
#include <string>
#include <vector>

#include "wire/time.h"

namespace reckon {

enum class TicketOutcome : uint8_t { kCreated, kMatched, kBackfilled, kCancelled, kExpired, kReturned };
inline constexpr std::array kTicketOutcomeNames = {"created",   "matched", "backfilled",
                                                   "cancelled", "expired", "returned"};

/// What one replica has done to tickets, for its metrics.
struct QueueEvents {
  struct OfTicket {
    std::string queue;
    TicketOutcome outcome{};
    Duration waited{};
  };

  std::vector<OfTicket> tickets;
  /// The queue of each match that was made.
  std::vector<std::string> matches;
};

}  // namespace reckon
