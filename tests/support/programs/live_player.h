#pragma once

#include <thread>

#include "arena/types.h"
#include "client/client.h"
#include "net/udp_socket.h"
#include "os/guarded.h"
#include "os/system.h"
#include "reckon/server.h"
#include "support/programs/process.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {

/// A player who stands still, on a thread of its own.
class LivePlayer {
 public:
  struct Seen {
    bool playing = false;
    EntityId entity{};
    std::string notice;
    std::string end_reason;
    EndCode end_code{};
    int32_t score = 0;
    ZoneId zone{};
    bool resuming = false;
    int moves = 0;
    int recoveries = 0;
  };

  explicit LivePlayer(const std::string& token)
      : thread_([this, token](const std::stop_token& stop) { play({token.begin(), token.end()}, stop); }) {}

  void say(const std::string& text) {
    unsaid_.with([&](auto& texts) { texts.push_back(text); });
  }
  [[nodiscard]] Seen seen() const { return seen_.copy(); }
  [[nodiscard]] bool gets_in() const {
    return eventually([&] { return seen().playing || !seen().end_reason.empty(); }) && seen().playing;
  }
  [[nodiscard]] std::string end() const {
    eventually([&] { return !seen().end_reason.empty(); });
    return seen().end_reason;
  }

 private:
  void play(const std::vector<uint8_t>& token, const std::stop_token& stop) {
    const UdpSocket socket(Address{{127, 0, 0, 1}, 0, Address::Family::kIpv4});
    BatchSender sender(socket);
    BatchReceiver receiver;
    Client client({server_game().definition, sodium_cipher(), sender}, token, system_clock().now());
    for (; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      for (const auto& [from, bytes, arrived] : receiver.receive(socket)) client.receive(from, bytes, arrived);
      client.update(system_clock().now());
      while (client.tick_due()) client.tick({});
      unsaid_.with([&](auto& texts) {
        std::erase_if(texts, [&](const std::string& text) { return client.send_message(bytes_of(text)); });
      });
      client.flush();
      sender.flush();
      seen_.with([&](Seen& seen) { note(client, seen); });
    }
  }

  static void note(Client& client, Seen& seen) {
    seen.playing = client.status() == Client::Status::kPlaying;
    seen.end_reason = client.end_reason();
    seen.zone = client.zone();
    seen.resuming = client.resuming();
    seen.end_code = client.end_code();
    if (seen.playing) seen.score = client.prediction().confirmed_state().as<arena::Player>().score;
    if (seen.playing) seen.entity = client.entity();
    while (const std::optional<ClientEvent> event = client.next_event()) {
      if (event->type == ClientEvent::Type::kNotice) seen.notice.assign(event->message.begin(), event->message.end());
      seen.moves += event->type == ClientEvent::Type::kMoved ? 1 : 0;
      seen.recoveries += event->type == ClientEvent::Type::kRecovered ? 1 : 0;
    }
  }

  Guarded<Seen> seen_;
  Guarded<std::vector<std::string>> unsaid_;
  std::jthread thread_;
};

}  // namespace reckon::testing
