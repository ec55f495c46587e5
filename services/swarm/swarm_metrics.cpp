#include "swarm/swarm_metrics.h"

namespace reckon {

void SwarmMetrics::update(const Swarm::Status& status) {
  const RunResult& result = status.result;
  running_ = true;
  playing_ = result.connected - result.disconnects - result.finished;
  busy_ = status.busy;
  total_ = earlier_;
  total_.disconnects += result.disconnects;
  // Counting starts afresh once all are in, and a counter must not go back.
  if (!status.measuring) return;
  const Measurements& measured = result.measured;
  longest_gap_ = measured.longest_gap;
  total_.corrections += measured.corrections;
  total_.packets = {earlier_.packets[0] + measured.down_packets, earlier_.packets[1] + measured.up_packets};
  total_.bytes = {earlier_.bytes[0] + measured.down_bytes, earlier_.bytes[1] + measured.up_bytes};
  std::vector<uint64_t> counts(kRttBounds.size() + 1);
  const Distribution::Parts rtt_ms = measured.rtt_ms.parts();
  for (const auto& [bucket, count] : rtt_ms.counts) {
    counts[std::ranges::lower_bound(kRttBounds, Distribution::middle_of(bucket) / 1000) - kRttBounds.begin()] += count;
  }
  total_.rtt.merge(counts, rtt_ms.sum / 1000);
}

void SwarmMetrics::finish() {
  earlier_ = total_;
  running_ = false;
  playing_ = 0;
  busy_ = 0;
}

void SwarmMetrics::collect(Scrape& scrape) const {
  const std::array directions = {"in", "out"};
  scrape.gauge("reckon_swarm_running", "1 while bots are joining or playing.", running_ ? 1 : 0);
  scrape.gauge("reckon_swarm_bots", "Bots that are playing.", playing_);
  scrape.counter("reckon_swarm_disconnects_total", "Bots that lost their session.", total_.disconnects);
  scrape.counters("reckon_swarm_packets_total", "UDP datagrams of all bots.", "direction", directions, total_.packets);
  scrape.counters("reckon_swarm_packet_bytes_total", "UDP payload bytes of all bots.", "direction", directions,
                  total_.bytes);
  scrape.counter("reckon_swarm_corrections_total", "Corrections of more than a centimetre.", total_.corrections);
  scrape.histogram("reckon_swarm_rtt_seconds", "Round-trip time, as the bots measure it.", total_.rtt);
  scrape.gauge("reckon_swarm_longest_gap_seconds", "The longest that a bot went without a snapshot.",
               to_seconds(longest_gap_));
  scrape.gauge("reckon_swarm_busy_ratio", "The share of the run that the swarm spent working.", busy_);
}

}  // namespace reckon
