#include "client/connection/links.h"

#include <cstddef>
#include <span>

#include "protocol/packets/admission.h"
#include "transport/token.h"
#include "wire/codec.h"

namespace reckon {
namespace {

using Status = Connection::Status;

constexpr Duration kHelloInterval = 100ms;
constexpr Duration kEnquiryInterval = 300ms;
/// Most losses end sooner, and a whole zone's handshakes at every server would only slow them.
constexpr Duration kFallBackUnansweredAfter = 900ms;
constexpr Duration kFallBackAfter = 3s;
/// A server sends something at least every 350 ms, or 950 ms on a connection that is only kept ready.
constexpr Duration kQuietLink = 400ms;
constexpr Duration kQuietSpareLink = 1s;
constexpr Duration kStalledHandshake = 1200ms;
constexpr Duration kDeadLink = 2s;
/// A player that has crossed a border may well turn back.
constexpr Duration kLinger = 3s;
constexpr size_t kMaxUrls = 256;

}  // namespace

Links::Links(Bytes connect_token, const Cipher& cipher, DatagramSink& sink, Time now) : cipher_(cipher), sink_(sink) {
  links_.push_back(std::make_unique<Link>(Connection(connect_token, cipher, sink_, now), now));
}

Links::Received Links::receive(const Address& from, Bytes datagram, Time now) {
  for (const auto& each : links_) {
    Link& link = *each;
    const Status before = link.connection.status();
    const Bytes payload = link.connection.receive(from, datagram, now);
    if (!payload.empty()) return {&link, payload};
    if (link.connection.status() == before) continue;
    note_progress(link);
    break;
  }
  return {};
}

void Links::note_progress(Link& link) {
  if (link.connection.ended()) return;
  // From here on it uses the token's keys, whose counters must never start again.
  if (link.progress == Progress::kOpened) {
    link.progress = Progress::kTokenSpent;
    forget_token(link.token_serial);
  }
  if (link.connection.status() != Status::kConnected) return;
  link.progress = Progress::kConnected;
  has_news_ = true;
  // The server took a second connection, so it no longer has the first at this address.
  for (size_t i = links_.size(); i-- > 0;) {
    const Link& other = *links_[i];
    if (&other != &link && other.was_connected() && other.connection.server() == link.connection.server()) drop(&other);
  }
}

void Links::update(Time now, std::optional<Duration> lost_for) {
  const bool lost = lost_for.has_value();
  for (size_t i = links_.size(); i-- > 0;) {
    Link& link = *links_[i];
    if (lost || is_active(&link) || is_wanted(link.server)) link.needed = now;
    const bool dead =
        !lost && !is_active(&link) && link.spent_its_token() && now - link.connection.last_heard() > kDeadLink;
    if (dead || now - link.needed > (link.spent_its_token() ? kLinger : Duration::zero())) link.connection.close();
    // Only a connect token has no serial.
    if (link.token_serial == 0 && link.connection.status() == Status::kRequesting)
      sink_.repeat_to(link.connection.server(), now);
    link.connection.update(now);
    if (!link.connection.ended()) continue;
    const Status ending = link.connection.status();
    if (!link.is_rescue || link.was_connected()) last_ending_ = ending;
    if (ending >= Status::kTokenExpired || ending == Status::kDenied) forget_token(link.token_serial);
    drop(&link);
  }
  for (Kept& kept : tokens_) {
    if (now - kept.received < kResumeTokenLifetime / 2 || std::exchange(kept.renewal_asked, true)) continue;
    news_.spent.push_back(kept.token.server);
    has_news_ = true;
  }
  std::erase_if(tokens_, [&](const Kept& kept) { return now - kept.received > kResumeTokenLifetime; });
  if (lost || !wanted_.empty()) open_needed(now, lost_for);
  if (lost && tokens_.empty() && links_.size() == 1) rescue_join(now);
}

// A newcomer whose server dies has no resume token yet, but its connect token lists that server's standby too. The
// first link stays, since the silence may be only the network's.
void Links::rescue_join(Time now) {
  Link& first = *links_.front();
  if (first.token_serial != 0 || !first.spent_its_token() || now - first.connection.last_heard() <= kStalledHandshake)
    return;
  if (auto second = first.connection.try_elsewhere(now))
    links_.emplace_back(std::make_unique<Link>(std::move(*second), now))->is_rescue = true;
}

bool Links::needs_fallbacks(Duration lost_for, Time now) const {
  if (lost_for >= kFallBackAfter) return true;
  return lost_for >= kFallBackUnansweredAfter && std::ranges::none_of(links_, [&](const auto& link) {
           return link->spent_its_token() && now - link->connection.last_heard() < kFallBackUnansweredAfter;
         });
}

void Links::open_needed(Time now, std::optional<Duration> lost_for) {
  const bool lost = lost_for.has_value();
  const bool falls_back = lost && needs_fallbacks(*lost_for, now);
  for (const Kept& kept : tokens_) {
    const ResumeToken& token = kept.token;
    const bool covered = std::ranges::any_of(links_, [&](const auto& link) {
      const Duration quiet = is_active(link.get()) ? kQuietLink : kQuietSpareLink;
      const bool stalled =
          link->was_connected() ? now - link->connection.last_heard() > quiet : now - link->opened > kStalledHandshake;
      return link->token_serial == kept.serial || (link->server == token.server && !(lost && stalled));
    });
    const bool is_tried = token.is_fallback != 0 ? falls_back : lost;
    if (covered || (!is_tried && !is_wanted(token.server)) || links_.size() >= 2 * kMaxListedServers) continue;
    Link& link =
        *links_.emplace_back(std::make_unique<Link>(Connection(token.padded_token(), cipher_, sink_, now), now));
    link.server = token.server;
    link.token_serial = kept.serial;
    link.hint = token.zone;
    link.connection.update(now);
  }
}

void Links::drop(const Link* link) {
  has_news_ = has_news_ || link->was_connected();
  if (is_active(link)) active_ = nullptr;
  std::erase_if(links_, [&](const auto& each) { return each.get() == link; });
}

void Links::forget_token(uint32_t serial) {
  const auto kept = std::ranges::find(tokens_, serial, &Kept::serial);
  if (kept == tokens_.end()) return;
  if (!kept->renewal_asked) news_.spent.push_back(kept->token.server);
  tokens_.erase(kept);
  has_news_ = true;
}

std::vector<ServerKey> Links::servers_with_tokens() const {
  std::vector<ServerKey> servers;
  for (const Kept& kept : tokens_) {
    if (!kept.renewal_asked) servers.push_back(kept.token.server);
  }
  return servers;
}

void Links::send_enquiry(Enquiry enquiry, Time now) {
  for (const auto& link : links_) {
    if (is_active(link.get()) || link->connection.status() != Status::kConnected ||
        (link->hello_sent && now - *link->hello_sent < kEnquiryInterval))
      continue;
    link->hello_sent = now;
    enquiry.hello.tokens = servers_with_tokens();
    send_in_lobby(enquiry, [&](Bytes payload) { link->connection.send(payload, now); });
  }
}

void Links::send_hello(Hello hello, Time now) {
  const ZoneId last_known = hello.zone;
  hello.tokens = servers_with_tokens();
  for (const auto& link : links_) {
    if (link->connection.status() != Status::kConnected ||
        (link->hello_sent && now - *link->hello_sent < kHelloInterval))
      continue;
    link->hello_sent = now;
    hello.zone = link->hint == ZoneId{} ? last_known : link->hint;
    send_in_lobby(hello, [&](Bytes payload) { link->connection.send(payload, now); });
  }
}

void Links::activate(Link& link, ServerKey server) {
  active_ = &link;
  has_news_ = has_news_ || link.server != server;
  link.server = server;
  for (const auto& each : links_) each->hint = {};
  for (Kept& kept : tokens_) kept.token.zone = {};
}

void Links::leave_for(const Link& link) {
  if (active_ != nullptr && active_ != &link) active_->connection.close();
  active_ = nullptr;
}

void Links::send(Bytes payload, Time now) {
  if (active_ != nullptr) active_->connection.send(payload, now);
}

void Links::close(Time now) {
  for (const auto& link : links_) {
    for (int copy = 0; copy < kDisconnectCopies; ++copy)
      send_in_lobby(Goodbye{}, [&](Bytes payload) { link->connection.send(payload, now); });
    link->connection.close();
  }
}

void Links::start_again(const Onward& onward, Time now) {
  sink_.keep(now, [&] { close(now); });
  active_ = nullptr;
  links_.clear();
  tokens_.clear();
  wanted_.clear();
  news_ = {};
  note_url(onward);
  links_.push_back(std::make_unique<Link>(Connection(onward.padded_token(), cipher_, sink_, now), now));
}

bool Links::note_url(const ResumeToken& token) {
  const std::optional<ConnectToken> parsed = parse_token(token.padded_token());
  if (!parsed) return false;
  for (const Address& address : parsed->terms.servers) {
    std::erase_if(urls_, [&](const auto& known) { return known.first == address; });
    if (urls_.size() == kMaxUrls) urls_.erase(urls_.begin());
    if (!token.url.empty()) urls_.emplace_back(address, token.url);
  }
  return true;
}

void Links::keep(ResumeToken token, Time now) {
  if (!note_url(token)) return;
  const auto is_alike = [&](const Kept& kept) { return kept.token.server == token.server; };
  if (std::ranges::count_if(tokens_, is_alike) == kResumeTokensPerServer)
    tokens_.erase(std::ranges::find_if(tokens_, is_alike));
  if (tokens_.size() == kMaxListedServers) {
    const auto fallback = std::ranges::find_if(tokens_, [](const Kept& kept) { return kept.token.is_fallback != 0; });
    forget_token((fallback != tokens_.end() ? *fallback : tokens_.front()).serial);
  }
  for (const auto& link : links_) {
    if (link->server == token.server && token.zone != ZoneId{}) link->hint = token.zone;
  }
  for (Kept& kept : tokens_) {
    if (is_alike(kept) && token.zone != ZoneId{}) kept.token.zone = token.zone;
  }
  tokens_.push_back({std::move(token), ++last_serial_, now});
}

void Links::follow_redirect(Link& link, RedirectPart part, bool enquiring, Time now) {
  const uint32_t count = part.count;
  const uint32_t serial = part.serial;
  link.redirect[part.index] = std::move(part);
  std::vector<uint8_t> bytes;
  for (const RedirectPart& each : std::span(link.redirect).first(count)) {
    if (each.serial != serial || each.count != count) return;
    bytes.insert(bytes.end(), each.bytes.begin(), each.bytes.end());
  }
  link.redirect = {};
  BitReader bits(bytes);
  ResumeToken token;
  if (!decode(bits, token)) return;
  // A client that is only enquiring connects to no server but those that are wanted.
  if (enquiring && token.zone != ZoneId{} && !is_wanted(token.server) && wanted_.size() < kMaxListedServers)
    wanted_.push_back(token.server);
  keep(std::move(token), now);
}

std::optional<Holding> Links::take_news() {
  if (!std::exchange(has_news_, false)) return std::nullopt;
  for (const auto& link : links_) {
    if (link->connection.status() == Status::kConnected) news_.connected.push_back(link->server);
  }
  for (auto* list : {&news_.spent, &news_.connected}) list->resize(std::min(list->size(), kMaxListedServers));
  news_.recovers = 1;
  return std::exchange(news_, {});
}

void Links::start_afresh() {
  wanted_.clear();
  has_news_ = true;
}

bool Links::any_answering(Time now) const {
  return std::ranges::any_of(links_, [&](const auto& link) {
    return link->was_connected() && now - link->connection.last_heard() < kDeadLink;
  });
}

std::optional<Status> Links::exhausted() const {
  return links_.empty() && tokens_.empty() ? std::optional(last_ending_) : std::nullopt;
}

std::string Links::url_of(const Address& server) const {
  const auto found = std::ranges::find(urls_, server, &std::pair<Address, std::string>::first);
  return found == urls_.end() ? "" : found->second;
}

}  // namespace reckon
