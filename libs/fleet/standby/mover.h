#pragma once

#include "fleet/hosting/hosted_zone.h"
#include "fleet/hosting/zone_factory.h"
#include "fleet/peers/peers.h"

namespace reckon {

class Followers;
class ReachTrials;

/// Both ends of a live move, which needs nothing from the matchmaker once it has been ordered.
///
///   1. While they play on, the clients connect to the target, and the target builds the zone from its journal.
///      Unless most of them can connect, it is given up.
///   2. The source stops the zone after a tick, and offers its players. A target of release 1.0.0 is offered all.
///   3. The target loads them, passes them on to its own standby, and says so.
///   4. The source gives the zone up, and says go. Until then it can carry on, and after that it never does.
class Mover {
 public:
  Mover(Host& host, ZoneFactory& factory, Followers& followers, ReachTrials& trials, const Clock& clock,
        const NodeCallbacks& callbacks);

  /// The grant's lease names the successor. Being told twice does no harm.
  void send_away(const v1::Grant& grant);
  /// Starts the zone from an offer that is loaded, if there is one for this lease.
  bool start_offered(const v1::Lease& lease);
  void take(v1::PeerMessage& message);
  /// After the host has run.
  void update();

  void write_report(v1::LinkRequest& report);
  void on_answered();
  /// Something has happened that the matchmaker should hear of at once.
  [[nodiscard]] bool has_news() const { return has_news_; }
  /// A zone is standing still until the other server answers.
  [[nodiscard]] bool is_urgent() const;
  /// No move is under way, and the matchmaker has heard of the last.
  [[nodiscard]] bool is_idle() const { return outgoing_.empty() && offered_.empty() && unreported_ == 0; }

  /// For a server that is stopping.
  bool refuses_offers = false;

 private:
  struct Outgoing {
    v1::Lease successor;
    std::string description;
    bool by_journal = false;
    Time ordered;
    Tick seen_tick;
    std::optional<Time> stopped;
  };
  struct Offered {
    std::unique_ptr<HostedZone> hosted;
    Time loaded;
  };
  struct HandedOn {
    v1::Lease lease;
    int answers = 0;
  };

  /// False once it has failed.
  bool advance(HostedZone& hosted, Outgoing& move, Time now);
  void stop_and_offer(HostedZone& hosted, Outgoing& move, Time now);
  void fail(ZoneId zone, const Outgoing& move, const std::string& cause);
  Result<std::unique_ptr<HostedZone>> load(v1::Offer& offer);
  void take_offer(v1::PeerMessage& message);
  void take_reply(ZoneId zone, const v1::OfferReply& reply);
  bool start(ZoneId zone, uint64_t epoch, std::optional<Time> stopped);
  void send(const std::string& server, ZoneId zone, v1::PeerMessage& message, PeerLane lane = PeerLane::kBorders);

  Host& host_;
  ZoneFactory& factory_;
  Followers& followers_;
  ReachTrials& trials_;
  const Clock& clock_;
  const NodeCallbacks& callbacks_;
  std::map<ZoneId, Outgoing> outgoing_;
  std::map<ZoneId, Offered> offered_;
  /// Each successor gets one try, so that an offer that was given up can never be started.
  std::map<ZoneId, uint64_t> failed_;
  std::vector<HandedOn> handed_on_;
  int unreported_ = 0;
  int being_reported_ = 0;
  bool has_news_ = false;
};

}  // namespace reckon
