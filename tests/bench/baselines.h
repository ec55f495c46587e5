// What the zone server is measured against. Each runs its server on core 0 and its clients on core 1, over loopback,
// and returns the server's CPU time for each client and tick, in microseconds.
#pragma once

#include <cstddef>

#include "wire/time.h"

namespace reckon::bench {

inline constexpr int kServerCore = 0;
inline constexpr int kClientCore = 1;

struct Traffic {
  int clients = 0;
  int hz = 0;
  Duration duration{};
  /// Before encryption or headers.
  size_t input_bytes = 0;
  size_t snapshot_bytes = 0;
  /// The share of ticks in which a client sends.
  double input_share = 1;
};

/// The least that a server can do: receive and decrypt the inputs, then encrypt and send the snapshots, in batches.
double measure_floor(const Traffic& traffic);

inline constexpr int kMaxEnetClients = 4095;
/// ENet, moving the bytes unreliably and unencrypted.
double measure_enet(const Traffic& traffic);

Duration cpu_time();

}  // namespace reckon::bench
