// What becomes of a Hello: a session, a redirect, a refusal, or nothing yet.
#include "fleet/admission/reception.h"

namespace reckon {
namespace {

constexpr Duration kLeastHelloGap = 40ms;
/// Each costs a whole view, and perhaps a Welcome.
constexpr Duration kLeastGreetingGap = 500ms;
/// Long enough for the matchmaker to have said where a zone is.
constexpr Duration kWaitForLookup = 2s;
constexpr Duration kRedirectInterval = 250ms;
constexpr Duration kResupplyInterval = 1s;
/// A longer pause between two Hellos begins a new search.
constexpr Duration kSearchEndsAfter = 2s;
/// A player that is missing from a grid may be in a parcel that a partition is holding up.
constexpr Duration kWaitForParcel = 25s;
/// If it may also have gone down with another zone, it starts afresh sooner than that.
constexpr Duration kWaitAfterACrash = 6s;
/// Within this server, and to others.
constexpr Duration kFollowForwardingsFor = 2s;
constexpr Duration kFollowRedirectsFor = 12s;
constexpr Duration kWaitForNewZone = 10s;
/// A connection that is kept open must not keep a seat for ever.
constexpr Duration kJoinGrace = 30s;
constexpr int kMaxForwardings = 4;

std::optional<std::string> incompatibility(const Hello& hello, const GameDefinition& game) {
  if (hello.protocol_version != kProtocolVersion) {
    return "This server speaks protocol " + std::to_string(kProtocolVersion) + ", and the client speaks protocol " +
           std::to_string(hello.protocol_version) + ".";
  }
  if (hello.game != game.name) return "This server runs another game: " + std::string(game.name) + ".";
  if (hello.game_version != game.version) {
    return "This server runs version " + std::to_string(game.version) + " of the game, and the client is version " +
           std::to_string(hello.game_version) + ".";
  }
  return std::nullopt;
}

}  // namespace

void Reception::take_hello(ConnectionId connection, BitReader& bits, Time now) {
  Visitor& visitor = visitor_of(connection);
  if (now - visitor.last_hello < kLeastHelloGap) return;
  if (now - std::exchange(visitor.last_hello, now) > kSearchEndsAfter) visitor.first_hello = now;
  Hello hello;
  // Another version of the protocol may go on differently.
  if (!decode(bits, hello) && hello.protocol_version == kProtocolVersion) return;
  if (const auto [hosted, session] = seat_of(connection); session != nullptr) {
    // Unless it has been to another server since, it will follow the session here as soon as it hears from it.
    const bool will_follow =
        hello.term <= session->takeover.term && (session->takeover.afresh || hello.channel_id == session->channel_id);
    if (will_follow || !session->has_player() || hosted->stopped || now - visitor.greeted < kLeastGreetingGap) return;
    hosted->zone().detach(*session, now);
  }

  const Admission& admission = visitor.admission;
  if (const auto reason = incompatibility(hello, game_)) {
    turn_away(connection, *reason, Departure::kIncompatible, now);
    return;
  }
  if (const std::string* reason = revocations_.reason_against(admission)) {
    turn_away(connection, *reason, std::nullopt, now);
    return;
  }
  // It has used a pass to get here, and may have to come again before any session can give it another.
  const ServerInfo& self = premises_.directory().self();
  if (!visitor.is_newcomer() && std::ranges::count(hello.tokens, self.key()) == 0 &&
      now - visitor.resupplied >= kResupplyInterval) {
    visitor.resupplied = now;
    send_token(connection, self, {}, now);
  }
  ZoneId zone = first_zone(visitor, hello, now);
  for (int hops = 0; hops < kMaxForwardings; ++hops) {
    HostedZone* hosted = zone_at(zone);
    if (hosted == nullptr) {
      redirect(connection, zone, now);
      return;
    }
    if (hosted->is_paused(now)) return;
    const std::optional<uint32_t> cell = hosted->rivals().forwarding(admission.player);
    // Zones that point at each other have both lost the player.
    const bool is_a_loop =
        now - visitor.first_hello > (hops + 1 == kMaxForwardings ? kFollowForwardingsFor : kFollowRedirectsFor);
    if (!cell || is_a_loop || hosted->zone().session_of(admission.player) != nullptr) {
      seat_or_turn_away(connection, *hosted, hello, now);
      return;
    }
    zone = sibling(zone, *cell);
  }
}

ZoneId Reception::first_zone(const Visitor& visitor, const Hello& hello, Time now) const {
  const ZoneId admitted_to = visitor.admission.zone;
  const ZoneId zone = !visitor.is_newcomer() && same_instance(hello.zone, admitted_to) ? hello.zone : admitted_to;
  const Directory& directory = premises_.directory();
  // The grid has been made smaller, and its cell is no more.
  const bool is_gone = !is_match(zone) && directory.find(zone) == nullptr && now - visitor.first_hello > kWaitForLookup;
  return is_gone && directory.world_cells() > 0 ? sibling(zone, cell_of(zone) % directory.world_cells()) : zone;
}

void Reception::seat_or_turn_away(ConnectionId connection, HostedZone& hosted, const Hello& hello, Time now) {
  Visitor& visitor = visitor_of(connection);
  const Admission& admission = visitor.admission;
  Zone& zone = hosted.zone();
  const Config& config = zone.model().config();
  const Session* earlier = zone.session_of(admission.player);
  const bool has_seat = visitor.is_newcomer() &&
                        unix_ms(now) <= admission.generation + (config.session.token_lifetime + kJoinGrace) / 1ms;
  const bool was_lost =
      hosted.may_have_lost(admission.generation, now) ||
      (now - visitor.first_hello > kWaitAfterACrash && hosted.instance_may_have_lost(admission.generation, now));
  if (hosted.result()) {
    turn_away(connection, kMatchOverReason, std::nullopt, now);
  } else if (earlier != nullptr && earlier->admission.generation > admission.generation) {
    turn_away(connection, kReplacedReason, std::nullopt, now);
  } else if (earlier == nullptr && !has_seat && !was_lost) {
    if (config.world.cell_count() == 1 || now - visitor.first_hello > kWaitForParcel)
      turn_away(connection, "The session has ended.", std::nullopt, now);
  } else if (earlier == nullptr && !zone.simulation().has_room()) {
    turn_away(connection, "The zone is full.", Departure::kFull, now);
  } else {
    visitor.greeted = now;
    const bool is_same_client = earlier != nullptr && earlier->admission.generation == admission.generation;
    const std::optional<ConnectionId> old_connection = is_same_client ? earlier->connection : std::nullopt;
    Session& session = zone.greet(connection, admission, hello, now);
    // A NAT may have given that address to someone else, who cannot connect while it is taken.
    if (old_connection) disconnect(*old_connection);
    hosted.rivals().note_arrival(session, session.takeover.afresh);
    ZoneStats& stats = premises_.stats();
    if (hello.term == 0) {
      // A newcomer has its passes before it plays. Any other is not kept waiting for them.
      premises_.passes().supply(zone, session, {}, now);
      session.welcome_ends_at = session.channel.stream().bytes_queued_ever();
      return;
    }
    ++stats.resumes;
    if (session.takeover.afresh) stats.failover_pause.add(std::min(hello.silent_ms, 60'000U) / 1000.0);
  }
}

void Reception::redirect(ConnectionId connection, ZoneId zone, Time now) {
  Visitor& visitor = visitor_of(connection);
  Directory& directory = premises_.directory();
  // A new question hurries the next report to the matchmaker.
  if (zone == visitor.sought || now - visitor.sought_at >= kRedirectInterval) {
    if (std::exchange(visitor.sought, zone) != zone) visitor.sought_at = now;
    directory.look_up(zone, now);
  }
  const Directory::Entry* entry = directory.find(zone);
  const ServerInfo* server = directory.server_of(zone);
  if (entry != nullptr && entry->server.empty()) {
    turn_away(connection, kMatchOverReason, std::nullopt, now);
  } else if (entry == nullptr && visitor.is_newcomer() && now - visitor.first_hello > kWaitForNewZone) {
    turn_away(connection, "The zone is not running.", std::nullopt, now);
  }
  if (server == nullptr || server == &directory.self() || now - visitor.redirected < kRedirectInterval) return;
  visitor.redirected = now;
  send_token(connection, *server, zone, now);
}

// Each is a new token: a client that was sent one twice might use its keys twice.
void Reception::send_token(ConnectionId connection, const ServerInfo& server, ZoneId zone, Time now) {
  const Visitor& visitor = visitor_of(connection);
  Admission admission = visitor.admission;
  if (zone != ZoneId{}) admission.zone = zone;
  admission.resumes = !visitor.is_newcomer();
  admission.vouched = std::max(admission.vouched, unix_ms(visitor.left_at));
  if (!premises_.passes().allows_in_lobby(admission, now)) return;
  ResumeToken pass = premises_.passes().mint(admission, server,
                                             {.timeout = listener_.timeout(connection), .token_lifetime = kJoinGrace});
  pass.zone = zone;
  std::array<uint8_t, RedirectPart::kMaxParts * RedirectPart::kMaxBytes> buffer;
  BitWriter bits(buffer);
  encode(bits, pass);
  const Bytes bytes = bits.written();
  const auto count = static_cast<uint32_t>((bytes.size() + RedirectPart::kMaxBytes - 1) / RedirectPart::kMaxBytes);
  ++redirects_;
  for (uint32_t index = 0; index < count; ++index) {
    const Bytes rest = bytes.subspan(index * RedirectPart::kMaxBytes);
    const Bytes part = rest.first(std::min(rest.size(), RedirectPart::kMaxBytes));
    send_in_lobby(RedirectPart{redirects_, index, count, {part.begin(), part.end()}},
                  [&](Bytes payload) { listener_.send(connection, payload, now); });
  }
}

void Reception::turn_away(ConnectionId connection, const std::string& reason, std::optional<Departure> counted_as,
                          Time now) {
  std::optional<Time>& first = visitor_of(connection).turned_away;
  if (!first && counted_as) ++premises_.stats().departures.of(*counted_as);
  first = first.value_or(now);
  send_in_lobby(Turnaway{reason.substr(0, Farewell::kMaxBytes)},
                [&](Bytes payload) { listener_.send(connection, payload, now); });
}

}  // namespace reckon
