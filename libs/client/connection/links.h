#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/connection/goodbye_repeater.h"
#include "protocol/packets/messages.h"
#include "protocol/packets/payload.h"
#include "reckon/ids.h"
#include "transport/address.h"
#include "transport/connection.h"
#include "transport/crypto.h"
#include "wire/bits.h"
#include "wire/time.h"

namespace reckon {

/// A client's connections, all through one socket: the one that carries its session, those made ahead of a move, and
/// those that it sends Hello on when it has lost touch. It also keeps the resume tokens that open them.
class Links {
 public:
  /// How far a link has ever got, whatever has become of it since.
  enum class Progress : uint8_t { kOpened, kTokenSpent, kConnected };

  struct Link {
    Link(Connection made, Time now) : connection(std::move(made)), opened(now), needed(now) {}

    [[nodiscard]] bool spent_its_token() const { return progress != Progress::kOpened; }
    [[nodiscard]] bool was_connected() const { return progress == Progress::kConnected; }

    Connection connection;
    ServerKey server{};
    /// Where another server said that the player is.
    ZoneId hint{};
    /// The serial of the resume token that opened it.
    uint32_t token_serial = 0;
    Time opened;
    /// When there was last a reason to keep it.
    Time needed;
    std::optional<Time> hello_sent;
    Progress progress = Progress::kOpened;
    /// The second on a connect token.
    bool is_rescue = false;
    std::array<RedirectPart, RedirectPart::kMaxParts> redirect;
  };

  struct Received {
    Link* link = nullptr;
    /// Valid until the next call.
    Bytes payload;
  };

  Links(Bytes connect_token, const Cipher& cipher, DatagramSink& sink, Time now);
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;

  Received receive(const Address& from, Bytes datagram, Time now);
  /// While the zone is lost, and has been silent for that long, it tries every server that it has a resume token for.
  void update(Time now, std::optional<Duration> lost_for);
  /// Sends it on each connection, unless one has just gone.
  void send_hello(Hello hello, Time now);
  /// The same, more seldom, and not on the connection that has the session.
  void send_enquiry(Enquiry enquiry, Time now);
  /// The session is on this one from now on.
  void activate(Link& link, ServerKey server);
  /// The session is to be taken up afresh on that one, and not by the server that had it.
  void leave_for(const Link& link);
  void send(Bytes payload, Time now);
  /// For good.
  void close(Time now);

  /// Closes them all, and goes on as if it had been made with that token.
  void start_again(const Onward& onward, Time now);

  void keep(ResumeToken token, Time now);
  void follow_redirect(Link& link, RedirectPart part, bool enquiring, Time now);
  void want(std::vector<ServerKey> servers) { wanted_ = std::move(servers); }
  /// What the zone should be told, if anything has changed since the last call.
  std::optional<Holding> take_news();
  /// The zone knows only what the Hello said.
  void start_afresh();

  [[nodiscard]] bool is_active(const Link* link) const { return link == active_; }
  [[nodiscard]] bool has_active() const { return active_ != nullptr; }
  /// Some server is answering, if only to say nothing.
  [[nodiscard]] bool any_answering(Time now) const;
  /// How the last connection ended, once there is nothing left to try.
  [[nodiscard]] std::optional<Connection::Status> exhausted() const;
  /// Empty if no resume token has given one.
  [[nodiscard]] std::string url_of(const Address& server) const;

 private:
  struct Kept {
    ResumeToken token;
    uint32_t serial = 0;
    Time received;
    bool renewal_asked = false;
  };

  /// False if the token is unsound.
  bool note_url(const ResumeToken& token);
  void note_progress(Link& link);
  void rescue_join(Time now);
  void open_needed(Time now, std::optional<Duration> lost_for);
  [[nodiscard]] bool needs_fallbacks(Duration lost_for, Time now) const;
  [[nodiscard]] std::vector<ServerKey> servers_with_tokens() const;
  void drop(const Link* link);
  void forget_token(uint32_t serial);
  [[nodiscard]] bool is_wanted(ServerKey server) const { return std::ranges::count(wanted_, server) > 0; }

  const Cipher& cipher_;
  GoodbyeRepeater sink_;
  std::vector<std::unique_ptr<Link>> links_;
  Link* active_ = nullptr;
  /// Oldest first.
  std::vector<Kept> tokens_;
  uint32_t last_serial_ = 0;
  std::vector<ServerKey> wanted_;
  Holding news_;
  bool has_news_ = false;
  Connection::Status last_ending_ = Connection::Status::kNoAnswer;
  std::vector<std::pair<Address, std::string>> urls_;
};

}  // namespace reckon
