#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "protocol/packets/messages.h"
#include "reckon/ids.h"
#include "wire/time.h"

namespace reckon {

/// Players' names, fetched from the zone as the game asks for them. Most entities are never asked about.
class Names {
 public:
  /// Empty until the answer has come. `ask(request)` is called when it is time to send one.
  std::string_view of(EntityId id, Time now, auto&& ask) {
    if (known_.size() >= kMaxKnown) known_.clear();
    Known& known = known_[id];
    if (known.name.empty() && (!known.asked || now - *known.asked >= kRetryAfter) && now >= next_request_) {
      known.asked = now;
      next_request_ = std::max(next_request_, now - 1s) + kRequestInterval;
      ask(NameRequest{id});
    }
    return known.name;
  }

  void learn(Name answer) {
    if (const auto known = known_.find(answer.entity); known != known_.end())
      known->second.name = std::move(answer.name);
  }

 private:
  static constexpr size_t kMaxKnown = 16384;
  static constexpr Duration kRetryAfter = 1s;
  /// Well under the rate at which the zone takes messages.
  static constexpr Duration kRequestInterval = 25ms;

  struct Known {
    std::string name;
    std::optional<Time> asked;
  };

  std::unordered_map<EntityId, Known> known_;
  Time next_request_ = Time::min() + 1h;
};

}  // namespace reckon
