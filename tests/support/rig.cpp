#include "support/rig.h"

#include "bazaar.pb.h"
#include "bazaar/game.h"
#include "reckon/server.h"

namespace reckon::testing {
namespace {

class ClearCipher final : public Cipher {
 public:
  void seal(MutableBytes sealed, Bytes plain, Bytes /*associated*/, Bytes nonce, const Key& key) const override {
    std::ranges::copy(plain, sealed.begin());
    const MutableBytes tag = sealed.last(kTagBytes);
    std::ranges::fill(tag, key[0]);
    // Tokens are told apart by their tags.
    std::ranges::copy(nonce.last(8), tag.begin() + 1);
  }

  [[nodiscard]] bool open(MutableBytes plain, Bytes sealed, Bytes /*associated*/, Bytes /*nonce*/,
                          const Key& key) const override {
    std::ranges::copy(sealed.first(plain.size()), plain.begin());
    return sealed[plain.size()] == key[0];
  }
};

/// Sends each type of the bazaar's messages in turn.
void trade(Client& client, int64_t tick) {
  client.options.view_events = true;
  const auto type = static_cast<MessageType>(1 + tick % static_cast<int>(bazaar::kShout));
  bazaar::Wish wish;
  wish.set_entity(static_cast<uint32_t>(client.entity()) + 2 * (tick % 3));
  wish.set_item(static_cast<uint64_t>(client.entity()) << 32 | tick % 4);
  (void)client.send_message(type == bazaar::kSay ? std::vector<uint8_t>() : detail::to_bytes(wish), type);
}

}  // namespace

const ServerGame& arena_game() {
  static const ServerGame game = server_game();
  return game;
}

const Cipher& clear_cipher() {
  static const ClearCipher cipher;
  return cipher;
}

std::shared_ptr<const Model> small_arena(SettingValues settings) {
  settings.insert({{"world.size_m", std::array{40.0, 40.0}},
                   {"world.zone_capacity", 8.0},
                   {"world.max_entities", 32.0},
                   {"game.pickups", 2.0}});
  return *Model::create(arena_game().definition, settings);
}

std::shared_ptr<const Model> small_bazaar(SettingValues settings) {
  settings.insert({{"world.size_m", std::array{40.0, 40.0}},
                   {"world.zone_capacity", 8.0},
                   {"world.max_entities", 32.0},
                   {"game.slots", 4.0}});
  return *Model::create(bazaar::definition(), settings);
}

const ServerGame& game_of(const Model& model) {
  return model.definition().name == "bazaar" ? bazaar::server_game() : arena_game();
}

Rig::Player::Player(Rig& rig, uint16_t number, Bytes token)
    : address(address_of(number)),
      client({rig.model().definition(), rig.cipher_, *this}, token, rig.now()),
      rig_(rig) {}

void Rig::Player::frame() {
  client.update(rig_.now());
  while (client.tick_due()) {
    const int64_t tick = client.prediction().tick().count + address.port;
    const auto degrees = static_cast<float>(tick % 60 * 6);
    if (!rig_.model().parts().empty()) trade(client, tick);
    if (tick % 5 == 0) client.command({CommandId{static_cast<uint8_t>(tick / 5 % 3)}});
    if (tick % 10 == 0) (void)client.send_message(bytes_of("hello"));
    client.tick(
        Input::of(arena::Controls{sin_degrees(degrees) / 3, cos_degrees(degrees) / 3, {degrees}, tick % 20 == 0}));
  }
  client.flush();
  while (std::optional<ClientEvent> event = client.next_event()) events.push_back(std::move(*event));
  if (client.status() != Client::Status::kPlaying) return;
  (void)client.draw_self(rig_.now());
  const std::span<const DrawnEntity> others = client.draw_others(rig_.now());
  if (!others.empty()) client.name_of(others.front().id);
}

Rig::Rig(std::shared_ptr<const Model> model, const Cipher& cipher, Entropy& entropy)
    : model_(std::move(model)),
      cipher_(cipher),
      entropy_(entropy),
      host({game_of(*model_), {"rig", {kServer}}, {kTokenKey}, cipher, entropy, *this, socket_}) {
  host.run(unix_ms(now_) / 1000);
}

void Rig::open_zone(const v1::Checkpoint* saved, bool live, std::unique_ptr<RecordingSink> recording) {
  v1::Lease lease;
  lease.set_zone(static_cast<uint64_t>(kZone));
  lease.set_server("rig");
  lease.set_epoch(unix_ms(now_));
  host.move_in(host.prepare(lease, model_, saved, live, std::move(recording)), live ? Origin::kMoved : Origin::kOpened);
}

TokenBytes Rig::token_for(uint16_t number) {
  const Admission admission{kZone, PlayerId{number}, "player-" + std::to_string(number), 0, unix_ms(now_) + 1};
  return mint_admission(admission, {kServer}, model_->config().session, unix_ms(now_) / 1000, kTokenKey, cipher_,
                        entropy_);
}

void Rig::run(int ticks) {
  for (; ticks > 0; --ticks) {
    now_ = model_->rate().time_of(model_->rate().tick_at(now_) + 1);
    for (Player& player : players) player.frame();
    deliver_all();
    host.run(unix_ms(now_) / 1000);
    deliver_all();
  }
}

void Rig::carry(const Address& from, const Address& to, Bytes datagram) {
  assert(datagram.size() <= kMaxDatagramBytes);
  post_.push_back({from, to, {datagram.begin(), datagram.end()}});
}

void Rig::deliver_all() {
  for (Letter& letter : std::exchange(post_, {})) {
    if (on_letter) on_letter(letter);
    if (!letter.bytes.empty()) deliver(letter);
  }
}

void Rig::deliver(const Letter& letter) {
  // A copy of just that size, so that the sanitizer sees a read past its end.
  const std::vector<uint8_t> bytes = letter.bytes;
  const Datagram datagram{letter.from, bytes, now_};
  if (letter.to == kServer) host.receive({&datagram, 1});
  for (Player& player : players) {
    if (player.address == letter.to) player.client.receive(letter.from, bytes, now_);
  }
}

std::vector<std::vector<uint8_t>> datagrams_from_peer(const std::vector<v1::PeerMessage>& messages,
                                                      const Cipher& cipher) {
  struct Collector final : DatagramSink {
    void send(const Address& /*to*/, Bytes datagram) override { sent.emplace_back(datagram.begin(), datagram.end()); }
    std::vector<std::vector<uint8_t>> sent;
  } collector;
  v1::LinkResponse answer;
  answer.add_servers()->set_id("rig");
  *answer.mutable_servers(0)->add_addresses() = to_message(Rig::kServer);
  Directory directory({"other"});
  directory.learn(answer, Rig::kStart);
  SeededEntropy entropy(2);
  Peers peers(directory, {Rig::kTokenKey}, cipher, entropy, collector, {});
  peers.is_responsive("rig", Rig::kStart);
  for (const v1::PeerMessage& message : messages) peers.send("rig", message, Rig::kStart);
  peers.flush(Rig::kStart);
  return collector.sent;
}

std::function<size_t(MutableBytes)> reader_of(Bytes bytes) {
  return [bytes](MutableBytes buffer) mutable {
    const size_t size = std::min(buffer.size(), bytes.size());
    std::ranges::copy(bytes.first(size), buffer.begin());
    bytes = bytes.subspan(size);
    return size;
  };
}

}  // namespace reckon::testing
