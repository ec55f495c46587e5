#pragma once

#include <atomic>
#include <thread>

#include "matchmaker/grpc_server.h"
#include "placement/fleet_totals.h"

namespace reckon {

/// One replica with its listeners. It runs on threads of its own from when it is made until it is destroyed.
class Matchmaker {
 public:
  struct Options {
    std::shared_ptr<const Model> model;
    KeyRing keys;
    std::string store = "memory";
    Address grpc;
    Address metrics;
    std::optional<Address> web;
    /// Joins need no credential while every listener is on loopback. This extends that to any address.
    bool allow_anonymous = false;
  };

  /// Or a Failure.
  explicit Matchmaker(const Options& options);
  ~Matchmaker();

  [[nodiscard]] const Address& grpc_address() const { return grpc_.address(); }
  [[nodiscard]] const Address& metrics_address() const { return metrics_->address(); }
  [[nodiscard]] std::optional<Address> web_address() const {
    return web_ ? std::optional(web_->address()) : std::nullopt;
  }
  [[nodiscard]] FleetTotals totals() const { return totals_.copy(); }

 private:
  void tend();
  void collect(Scrape& scrape) const;

  std::unique_ptr<Store> store_;
  Replica replica_;
  Api api_;
  Guarded<FleetTotals> totals_;
  std::atomic<bool> store_is_up_ = true;
  std::atomic<bool> stopping_ = false;
  GrpcServer grpc_;
  std::unique_ptr<HttpServer> metrics_;
  std::optional<HttpServer> web_;
  std::thread tender_;
};

}  // namespace reckon
