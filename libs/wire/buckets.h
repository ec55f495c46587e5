// The upper bounds of the histograms that servers, matchmakers and bots all keep, in seconds or metres.
#pragma once

#include <array>

namespace reckon {

// Send intervals gather at whole ticks, so these bounds lie between those of 30 Hz.
inline constexpr auto kSendIntervalBounds =
    std::to_array({0.01, 0.025, 0.04, 0.055, 0.08, 0.115, 0.15, 0.215, 0.315, 0.515, 0.75, 1.05, 1.5, 3.0});
// No step is above a quarter from 20 to 300 ms, so a quantile read from them is close.
inline constexpr auto kRttBounds =
    std::to_array({0.001, 0.005, 0.01, 0.015, 0.02, 0.025, 0.03, 0.035, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09,
                   0.1,   0.11,  0.12, 0.135, 0.15, 0.175, 0.2,  0.225, 0.25, 0.3,  0.4,  0.5,  1.0,  2.0});
inline constexpr auto kErrorBounds = std::to_array({0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0, 2.0, 5.0});
inline constexpr auto kTickBounds =
    std::to_array({0.0001, 0.00025, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.004, 0.006, 0.008, 0.01,
                   0.0125, 0.015,   0.0175, 0.02,  0.025,  0.03,  0.035, 0.05,  0.1,   0.25});
inline constexpr auto kWaitBounds = std::to_array({0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 1.0, 2.0});

inline constexpr auto kPauseBounds =
    std::to_array({0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 10.0});

}  // namespace reckon
