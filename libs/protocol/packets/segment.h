// A straight stretch of an entity's path. It needs no baseline, so it is packed once and copied to every viewer.
//
//   x, y (modulo the wrap) | airborne (1) [ z, vz ] | vx, vy | yaw, pitch
#pragma once

#include <utility>

#include "protocol/model/layout.h"

namespace reckon {

/// Near entities go in the fine stream, and far ones in the coarse.
enum class Detail : uint8_t { kFine, kCoarse };
inline constexpr size_t kDetails = 2;

inline constexpr unsigned kAgeBits = 5;
/// A moving entity starts a new segment before its age would overflow.
inline constexpr int64_t kMaxAge = 1 << kAgeBits;

struct Segment {
  Tick start;
  Motion motion;

  [[nodiscard]] Vec3 position_after(float seconds) const { return motion.position + motion.velocity * seconds; }
};

struct PackedSegment {
  std::array<uint64_t, 3> words{};
  uint32_t bits = 0;

  void append(uint32_t value, unsigned count);

  void prepend(uint64_t value, unsigned count) {
    for (uint64_t& word : words) {
      value = std::exchange(word, low_bits(word << count | value, kMaxBitsAtOnce)) >> (kMaxBitsAtOnce - count);
    }
    bits += count;
  }

  [[gnu::always_inline]] void write(BitWriter& out) const {
    // Lengths lie on both sides of one word, so the second is written even when it is empty, to spare a branch.
    const unsigned first = std::min(bits, kMaxBitsAtOnce);
    const unsigned second = std::min(bits - first, kMaxBitsAtOnce);
    out.write(words[0], first);
    out.write(words[1], second);
    if (bits > first + second) out.write(words[2], bits - first - second);
  }
};

/// Precision and wrap for one kind in one stream. They follow from the declared fields and the view radius.
class SegmentFormat {
 public:
  SegmentFormat() = default;
  SegmentFormat(const Layout& layout, float view_radius_m, Detail detail);

  /// Rounds `motion` to what viewers will read.
  PackedSegment pack(Motion& motion) const;
  /// `origin` is near the viewer: of the places that the wrapped position could mean, the one nearest to it is taken.
  [[nodiscard]] Motion read(BitReader& bits, Vec3 origin, float age_seconds) const;

  void skip(BitReader& bits) const {
    bits.skip(2 * position_bits_);
    const uint64_t airborne = bits.read(1);
    bits.skip(airborne * (height_.bits() + speed_.bits()) + 2 * speed_.bits() + yaw_bits_ + pitch_.bits());
  }

  /// An entity farther than this from the origin, along either axis, could be read as being somewhere else.
  [[nodiscard]] float reach_m() const { return wrap_m_ / 2 - tolerance_m_ - step_m_; }
  [[nodiscard]] float tolerance_m() const { return tolerance_m_; }
  [[nodiscard]] float tolerance_deg() const { return tolerance_deg_; }

 private:
  float tolerance_m_ = 0;
  float tolerance_deg_ = 0;
  float step_m_ = 1;
  float wrap_m_ = 0;
  float yaw_step_ = 0;
  unsigned position_bits_ = 0;
  unsigned yaw_bits_ = 0;
  Quantiser height_;
  Quantiser speed_;
  Quantiser pitch_;
};

}  // namespace reckon
