// Between the core's values and those of the public API.
#pragma once

#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <algorithm>
#include <charconv>

#include "placement/refusal.h"
#include "wire/time.h"

namespace reckon {

inline google::protobuf::Timestamp to_timestamp(Time time) {
  google::protobuf::Timestamp message;
  message.set_seconds(time.time_since_epoch() / 1s);
  message.set_nanos(static_cast<int32_t>(unix_ms(time) % 1000 * 1'000'000));
  return message;
}

inline google::protobuf::Duration to_message(Duration duration) {
  google::protobuf::Duration message;
  message.set_seconds(duration / 1s);
  message.set_nanos(static_cast<int32_t>((duration % 1s).count()));
  return message;
}

/// For a Duration or a Timestamp. It stops at 200 years either way, where nanoseconds would overflow.
inline Duration to_duration(const auto& message) {
  constexpr int64_t kMostSeconds = 200LL * 365 * 24 * 3600;
  return std::chrono::seconds(std::clamp<int64_t>(message.seconds(), -kMostSeconds, kMostSeconds)) +
         Duration(message.nanos());
}

/// From up to 16 hexadecimal digits.
inline Answer<uint64_t> parse_zone_id(const std::string& field, const std::string& text) {
  uint64_t id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id, 16);
  if (error != std::errc() || end != text.data() + text.size()) {
    return invalid(field + " must be up to 16 hexadecimal digits");
  }
  return id;
}

}  // namespace reckon
