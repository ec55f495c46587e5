#include "protocol/packets/segment.h"

namespace reckon {
namespace {

/// How much looser the coarse stream is than the fine one.
constexpr float kCoarseTolerance = 2.4F;
constexpr float kCoarseAimTolerance = 7.5F;
constexpr double kCoarseStep = 2;
constexpr double kCoarseAimStep = 8;
/// The rounding of a speed then takes a quarter of a second to add up to one step of position.
constexpr double kSpeedStepsPerPositionStep = 8;
/// These keep the longest segment within a PackedSegment.
constexpr unsigned kMaxPositionBits = 22;
constexpr unsigned kMaxOtherBits = 16;

/// For a kind without a position: any point is within reach, and is read as zero.
constexpr float kNoWrapM = 1e30F;

unsigned bits_for(double steps) { return std::bit_width(static_cast<uint64_t>(std::max(std::ceil(steps), 1.0)) - 1); }

Quantiser limited(double min, double max, double step, unsigned max_bits) {
  return {min, max, std::max(step, (max - min) / ((1U << max_bits) - 2))};
}

}  // namespace

void PackedSegment::append(uint32_t value, unsigned count) {
  const unsigned word = bits / kMaxBitsAtOnce;
  const unsigned used = bits % kMaxBitsAtOnce;
  words[word] |= low_bits(uint64_t{value} << used, kMaxBitsAtOnce);
  if (used + count > kMaxBitsAtOnce) words[word + 1] = value >> (kMaxBitsAtOnce - used);
  bits += count;
}

SegmentFormat::SegmentFormat(const Layout& layout, float view_radius_m, Detail detail) {
  const bool coarse = detail == Detail::kCoarse;
  tolerance_m_ = layout.kind().tolerance_m * (coarse ? kCoarseTolerance : 1);
  tolerance_deg_ = layout.kind().tolerance_deg * (coarse ? kCoarseAimTolerance : 1);

  if (!layout.has_position()) {
    wrap_m_ = kNoWrapM;
    return;
  }
  // The margin covers hysteresis, the rounding of the origin, and travel between two refreshes of interest.
  const double span_m = 2 * (view_radius_m * 1.15 + 5 + tolerance_m_);
  const Range& height = layout.find(Field::Role::kPosition)->range;
  const double step = std::max(height.precision * (coarse ? kCoarseStep : 1), span_m / (1U << kMaxPositionBits));
  step_m_ = static_cast<float>(step);
  position_bits_ = bits_for(span_m / step);
  wrap_m_ = step_m_ * static_cast<float>(1U << position_bits_);
  height_ = limited(height.min, height.max, step, kMaxPositionBits);

  if (const Field* velocity = layout.find(Field::Role::kVelocity)) {
    speed_ = limited(velocity->range.min, velocity->range.max, step * kSpeedStepsPerPositionStep, kMaxOtherBits);
  }
  if (const Field* aim = layout.find(Field::Role::kAim)) {
    yaw_bits_ = std::clamp(bits_for(360 / (aim->range.precision * (coarse ? kCoarseAimStep : 1))), 3U, kMaxOtherBits);
    yaw_step_ = 360.0F / static_cast<float>(1U << yaw_bits_);
    // One step short at each pole, so that pitch takes one bit less than yaw.
    pitch_ = Quantiser(yaw_step_ - 90, 90 - yaw_step_, yaw_step_);
  }
}

PackedSegment SegmentFormat::pack(Motion& motion) const {
  PackedSegment packed;
  const auto put = [&](const Quantiser& quantiser, float& value) {
    const uint32_t code = quantiser.code(value);
    packed.append(code, quantiser.bits());
    value = static_cast<float>(quantiser.value(code));
  };
  const auto put_wrapped = [&](float step, unsigned bits, float& value) {
    const int64_t steps = std::abs(value) < 1e9F ? round_to_integer(value / step) : 0;
    packed.append(low_bits(steps, bits), bits);
    value = static_cast<float>(steps) * step;
  };

  put_wrapped(step_m_, position_bits_, motion.position.x);
  put_wrapped(step_m_, position_bits_, motion.position.y);
  const bool airborne = motion.position.z != 0 || motion.velocity.z != 0;
  packed.append(airborne ? 1 : 0, 1);
  if (airborne) {
    put(height_, motion.position.z);
    put(speed_, motion.velocity.z);
  }
  put(speed_, motion.velocity.x);
  put(speed_, motion.velocity.y);
  if (yaw_bits_ > 0) {
    put_wrapped(yaw_step_, yaw_bits_, motion.aim.yaw);
    put(pitch_, motion.aim.pitch);
  }
  return packed;
}

Motion SegmentFormat::read(BitReader& bits, Vec3 origin, float age_seconds) const {
  const auto get = [&](const Quantiser& quantiser) {
    return static_cast<float>(quantiser.value(bits.read(quantiser.bits())));
  };
  Motion motion;
  motion.position.x = static_cast<float>(bits.read(position_bits_)) * step_m_;
  motion.position.y = static_cast<float>(bits.read(position_bits_)) * step_m_;
  if (bits.read_flag()) {
    motion.position.z = get(height_);
    motion.velocity.z = get(speed_);
  }
  motion.velocity.x = get(speed_);
  motion.velocity.y = get(speed_);
  if (yaw_bits_ > 0) {
    const float yaw = static_cast<float>(bits.read(yaw_bits_)) * yaw_step_;
    motion.aim = {yaw > 180 ? yaw - 360 : yaw, get(pitch_)};
  }

  const Vec3 gap = origin - (motion.position + motion.velocity * age_seconds);
  motion.position.x += static_cast<float>(round_to_integer(gap.x / wrap_m_)) * wrap_m_;
  motion.position.y += static_cast<float>(round_to_integer(gap.y / wrap_m_)) * wrap_m_;
  return motion;
}

}  // namespace reckon
