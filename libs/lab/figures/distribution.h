#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace reckon {

/// Quantiles of values from zero up, to within 0.4%, in a fixed space.
class Distribution {
 public:
  /// All that it holds, without the empty buckets.
  struct Parts {
    std::vector<std::pair<uint32_t, uint64_t>> counts;
    double sum = 0;
    double min = 0;
    double max = 0;
  };

  void add(double value) {
    value = value > 0 ? value : 0;
    ++counts_[bucket_of(static_cast<float>(value))];
    ++count_;
    sum_ += value;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }

  [[nodiscard]] Parts parts() const {
    Parts parts{{}, sum_, count_ == 0 ? 0 : min_, max_};
    for (uint32_t bucket = 0; bucket < kBuckets; ++bucket) {
      if (counts_[bucket] > 0) parts.counts.emplace_back(bucket, counts_[bucket]);
    }
    return parts;
  }

  /// As if the other's values had been added here.
  void merge(const Parts& other) {
    if (other.counts.empty() || !(other.min <= other.max)) return;
    for (const auto& [bucket, count] : other.counts) {
      counts_[std::min(bucket, kBuckets - 1)] += count;
      count_ += count;
    }
    sum_ += other.sum;
    min_ = std::min(min_, other.min);
    max_ = std::max(max_, other.max);
  }

  [[nodiscard]] double quantile(double share) const {
    double rank = share * static_cast<double>(count_);
    for (uint32_t bucket = 0; bucket < kBuckets; ++bucket) {
      rank -= static_cast<double>(counts_[bucket]);
      if (rank <= 0 && counts_[bucket] > 0) return std::clamp(middle_of(bucket), min_, max_);
    }
    return max_;
  }

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] double mean() const { return count_ == 0 ? 0 : sum_ / static_cast<double>(count_); }
  [[nodiscard]] double max() const { return max_; }
  static double middle_of(uint32_t bucket) {
    return bucket == 0 ? 0 : std::bit_cast<float>((bucket + kFirst) << kDroppedBits | 1U << (kDroppedBits - 1));
  }

 private:
  // A float's exponent and the top seven bits of its mantissa make a bucket, from 2^-20 up to 2^20.
  static constexpr unsigned kDroppedBits = 16;
  static constexpr uint32_t kFirst = std::bit_cast<uint32_t>(0x1p-20F) >> kDroppedBits;
  static constexpr uint32_t kBuckets = 40 * 128;

  static uint32_t bucket_of(float value) {
    return std::clamp(std::bit_cast<uint32_t>(value) >> kDroppedBits, kFirst, kFirst + kBuckets - 1) - kFirst;
  }

  std::vector<uint64_t> counts_ = std::vector<uint64_t>(kBuckets);
  uint64_t count_ = 0;
  double sum_ = 0;
  double min_ = 1e300;
  double max_ = 0;
};

}  // namespace reckon
