// Each subcommand's flags as they were typed, and the function that runs it and returns the exit status.
#pragma once

#include <string>
#include <vector>

#include "reckon/server.h"

namespace reckon {

inline constexpr int kMaxBots = 60000;

/// What the bots do, and over what kind of link.
struct BotFlags {
  int bots = 0;
  std::string tracks;
  std::vector<std::string> behaviours;
  std::string link;
  uint64_t seed = 1;
};

struct UpFlags {
  std::string config;
  BotFlags bots{.bots = 50};
  std::string bind = "127.0.0.1";
};
int run_up(const ServerGame& game, const UpFlags& flags);

struct KeygenFlags {
  std::string role;
  std::string key_file;
};
int run_keygen(const KeygenFlags& flags);

int run_check_config(const ServerGame& game, const std::string& path);

struct MatchmakerFlags {
  std::string key_file;
  std::string grpc = "127.0.0.1:7400";
  std::string metrics = "127.0.0.1:7402";
  std::string web;
  std::string config;
  std::string store = "memory";
  bool allow_anonymous = false;
};
int run_matchmaker(const ServerGame& game, const MatchmakerFlags& flags);

struct ZoneFlags {
  std::string key_file;
  std::string matchmaker = "127.0.0.1:7400";
  std::string udp = "127.0.0.1:7410";
  std::string metrics = "127.0.0.1:7410";
  std::string advertise;
  std::string record;
};
int run_zone(const ServerGame& game, const ZoneFlags& flags);

struct SwarmFlags {
  std::string matchmaker = "127.0.0.1:7400";
  std::string key_file;
  BotFlags bots;
  std::string duration;
  std::string ramp = "0s";
  std::string report;
  std::string metrics;
};
int run_swarm(const ServerGame& game, const SwarmFlags& flags);

struct LabFlags {
  BotFlags bots;
  std::string duration;
  std::string warm_up = "0s";
  std::string config;
  std::vector<std::string> set;
  std::vector<std::string> compare;
  std::vector<std::string> sweeps;
  bool paper_error = false;
  std::vector<std::string> without;
  std::string report;
  std::string trace;
  std::string plots;
  std::string record;
};
int run_lab(const ServerGame& game, const LabFlags& flags);

int run_replay(const ServerGame& game, const std::string& path);

}  // namespace reckon
