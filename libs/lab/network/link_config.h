#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "reckon/result.h"
#include "wire/time.h"

namespace reckon {

/// Round-trip times measured on a real link. It plays in a loop.
class LinkRecording {
 public:
  /// A table with the columns t_ms and rtt_ms.
  static Result<LinkRecording> parse(std::string_view text);
  [[nodiscard]] Duration rtt_at(Duration elapsed) const;

 private:
  struct Sample {
    Duration at{};
    Duration rtt{};
  };
  std::vector<Sample> samples_;
};

/// How a modelled link treats datagrams. `rtt` is the round trip; the rest apply each way.
struct LinkConfig {
  Duration rtt{};
  /// Each delay is up to this much longer or shorter. That alone keeps datagrams in order.
  Duration jitter{};
  double loss = 0;
  /// Loss comes in stretches of this mean length.
  Duration burst{};
  double duplicate = 0;
  double reorder = 0;
  /// Zero for no limit.
  double bytes_per_s = 0;
  Duration blackout{};
  Duration blackout_at{};
  std::shared_ptr<const LinkRecording> recording;

  using FileReader = std::function<Result<std::string>(const std::string& path)>;
  /// From `rtt=100ms,jitter=10ms,loss=5%` and the like.
  static Result<LinkConfig> parse(std::string_view text, const FileReader& read_file);
};

}  // namespace reckon
