// Two players join and play. The input is a script of things to do to the first one's traffic, in one direction:
//
//   step:  action (8) | argument (8) | length (16) | bytes
//
// Changing live packets gets much further than making them up, since their acks, ticks and channel ids are right.
#include "fuzz/targets.h"
#include "support/rig.h"
#include "transport/sodium_cipher.h"

namespace reckon::fuzz {
namespace {

using testing::Rig;

enum class Action : uint8_t { kWait, kFlip, kReplaceTail, kInject, kRepeat, kLose, kMessage, kCount };
/// Whether the script reaches whole datagrams, as anyone on the path can, or what is inside them, as their sender can.
enum class Layer : uint8_t { kDatagram, kPayload };
enum class Towards : uint8_t { kServer, kClient };

constexpr int kMaxSteps = 64;
constexpr int kMaxTicks = 120;
constexpr int kTicksToJoin = 12;

struct Step {
  Action action{};
  uint8_t argument = 0;
  Bytes bytes;
};

std::string step(Action action, uint8_t argument, Bytes bytes = {}) {
  const std::array<uint8_t, 4> head = {static_cast<uint8_t>(action), argument, static_cast<uint8_t>(bytes.size()),
                                       static_cast<uint8_t>(bytes.size() >> 8)};
  return std::string(text_of(head)).append(text_of(bytes));
}

const std::shared_ptr<const Model>& talkative_arena() {
  static const auto model = testing::small_arena({{"send.position_tolerance_m", 0.0}});
  return model;
}

const std::shared_ptr<const Model>& talkative_bazaar() {
  static const auto model = testing::small_bazaar({{"send.position_tolerance_m", 0.0}});
  return model;
}

class Meddler {
 public:
  Meddler(Layer layer, Towards towards, const Cipher& cipher,
          const std::shared_ptr<const Model>& model = talkative_arena())
      : layer_(layer), towards_(towards), rig_(model, cipher, entropy_) {
    rig_.open_zone();
    rig_.add_player();
    rig_.add_player();
    rig_.on_letter = [this](Rig::Letter& letter) { meddle(letter); };
  }

  void play(Bytes script) {
    BitReader bits(script);
    for (int steps = 0; steps < kMaxSteps && bits.bits_left() >= 32; ++steps) {
      Step next{static_cast<Action>(bits.read(8) % static_cast<int>(Action::kCount)),
                static_cast<uint8_t>(bits.read(8))};
      const size_t length = bits.read(16);
      next.bytes = bits.read_bytes(std::min(length, bits.bits_left() / 8));
      take(next);
    }
    rig_.run(kTicksToJoin);
  }

  [[nodiscard]] bool bystander_plays_on() const {
    const Client& client = rig_.players.back().client;
    return client.status() == Client::Status::kPlaying && rig_.hosted().simulation().tick() == client.newest_snapshot();
  }
  [[nodiscard]] const std::vector<Rig::Letter>& seen() const { return seen_; }

 private:
  void take(const Step& next) {
    if (next.action == Action::kWait) {
      const int ticks = std::min(next.argument % 32 + 1, ticks_left_);
      ticks_left_ -= ticks;
      rig_.run(ticks);
    } else if (next.action == Action::kInject && layer_ == Layer::kDatagram) {
      rig_.deliver(addressed(next.argument, next.bytes));
    } else if (next.action == Action::kRepeat && !seen_.empty()) {
      rig_.deliver(addressed(next.bytes.size(), seen_[next.argument % seen_.size()].bytes));
    } else if (next.action == Action::kMessage && layer_ == Layer::kPayload && towards_ == Towards::kClient) {
      if (Session* session = rig_.session_of(1)) (void)session->channel.stream().send(next.bytes);
    } else {
      waiting_.push_back(next);
    }
  }

  /// From the player's own address, or with an odd `who`, from a stranger's.
  [[nodiscard]] Rig::Letter addressed(size_t who, Bytes bytes) const {
    const Address player = Rig::address_of(1);
    const Address sender = who % 2 == 1                   ? Rig::address_of(100 + who % 4)
                           : towards_ == Towards::kServer ? player
                                                          : Rig::kServer;
    return {sender, towards_ == Towards::kServer ? Rig::kServer : player, {bytes.begin(), bytes.end()}};
  }

  void meddle(Rig::Letter& letter) {
    if ((towards_ == Towards::kServer ? letter.from : letter.to) != Rig::address_of(1)) return;
    seen_.push_back(letter);
    if (layer_ == Layer::kDatagram) {
      for (const Step& change : std::exchange(waiting_, {})) apply(change, letter.bytes);
      return;
    }
    const std::optional<SealedPacket> packet = frame_packet(letter.bytes);
    if (!packet || packet->type != PacketType::kPayload) return;
    const auto begin = letter.bytes.end() - std::ssize(packet->sealed);
    std::vector<uint8_t> payload(begin, letter.bytes.end() - kTagBytes);
    for (const Step& change : std::exchange(waiting_, {})) apply(change, payload);
    payload.resize(std::min(payload.size(), kMaxPayloadBytes));
    letter.bytes.insert(letter.bytes.erase(begin, letter.bytes.end() - kTagBytes), payload.begin(), payload.end());
  }

  void apply(const Step& change, std::vector<uint8_t>& bytes) const {
    const size_t at = std::min<size_t>(change.argument, bytes.size());
    if (change.action == Action::kLose) {
      bytes.clear();
    } else if (change.action == Action::kFlip) {
      for (size_t i = 0; i < change.bytes.size() && at + i < bytes.size(); ++i) bytes[at + i] ^= change.bytes[i];
    } else if (change.action == Action::kMessage && layer_ == Layer::kPayload) {
      replace_with_message(change, bytes);
    } else {
      bytes.resize(change.action == Action::kInject ? 0 : at);
      bytes.insert(bytes.end(), change.bytes.begin(), change.bytes.end());
    }
  }

  /// A packet that the session will take. The first `argument` bytes are a reliable message, and the rest are inputs.
  void replace_with_message(const Step& change, std::vector<uint8_t>& payload) const {
    const Session* session = rig_.session_of(1);
    if (session == nullptr) return;
    const Acks& acks = session->channel.acks();
    Channel channel(
        Acks::continuing(acks.newest_received(), 0, {}),
        {.acked = session->channel.stream().position().received, .received = session->channel.stream().bytes_acked()});
    const size_t split = std::min<size_t>(change.argument, change.bytes.size());
    (void)channel.stream().send(change.bytes.first(split));
    payload.assign(kMaxPayloadBytes, 0);
    BitWriter bits(payload);
    PayloadStart::of(PayloadKind::kSession, session->channel_id).write(bits);
    channel.write(bits, kMaxPayloadBytes / 2, rig_.now());
    for (const uint8_t byte : change.bytes.subspan(split)) bits.write(byte, 8);
    payload.resize(bits.written().size());
  }

  Layer layer_;
  Towards towards_;
  SeededEntropy entropy_{1};
  Rig rig_;
  int ticks_left_ = kMaxTicks;
  /// For the next datagram.
  std::vector<Step> waiting_;
  std::vector<Rig::Letter> seen_;
};

// Under the real cipher, nothing may touch another player. Under the clear one, forgeries get in, and anything may.
template <Towards kTowards>
void fuzz_datagrams(Bytes script) {
  const bool real = script.size() % 4 == 3;
  Meddler meddler(Layer::kDatagram, kTowards, real ? sodium_cipher() : testing::clear_cipher());
  meddler.play(script);
  assert(!real || meddler.bystander_plays_on());
}

template <Towards kTowards, auto kModel = talkative_arena>
void fuzz_payloads(Bytes script) {
  Meddler meddler(Layer::kPayload, kTowards, testing::clear_cipher(), kModel());
  meddler.play(script);
  assert(meddler.bystander_plays_on());
}

Seeds common_seeds() {
  Seeds seeds;
  for (const uint8_t ticks : {0, 2, 3, 4, 5, 20}) {
    for (const Action action : {Action::kFlip, Action::kReplaceTail, Action::kRepeat, Action::kLose})
      seeds.push_back(step(Action::kWait, ticks) + step(action, 9, bytes_of("\x01\x10")) + step(Action::kWait, 9));
  }
  return seeds;
}

std::string peer_seed() {
  v1::PeerMessage message;
  message.set_to_zone(static_cast<uint64_t>(Rig::kZone));
  message.mutable_claims()->set_restored(true);
  std::string script;
  for (const std::vector<uint8_t>& datagram : testing::datagrams_from_peer({message}, testing::clear_cipher()))
    script += step(Action::kInject, 1, datagram);
  return script;
}

template <Towards kTowards>
Seeds datagram_seeds() {
  Seeds seeds = common_seeds();
  Meddler meddler(Layer::kDatagram, kTowards, testing::clear_cipher());
  meddler.play({});
  for (const Rig::Letter& letter : meddler.seen())
    seeds.push_back(step(Action::kInject, 0, letter.bytes) + step(Action::kWait, 4) +
                    step(Action::kInject, 1, letter.bytes));
  if (kTowards == Towards::kServer) seeds.push_back(peer_seed());
  return seeds;
}

std::string message_step(const auto& message) {
  ReliableStream stream;
  (void)enqueue(stream, message);
  BitReader bits(stream.position().unacked);
  const Bytes bytes = bits.read_bytes(bits.read_number(4));
  return step(Action::kWait, kTicksToJoin) + step(Action::kMessage, std::min<size_t>(bytes.size(), 255), bytes);
}

std::string lobby_step(const auto& message) {
  std::string script = step(Action::kWait, 2);
  send_in_lobby(message, [&](Bytes payload) { script += step(Action::kInject, 0, payload); });
  return script;
}

Seeds client_payload_seeds() {
  Seeds seeds = common_seeds();
  seeds.insert(seeds.end(),
               {message_step(CommandRequest{1, arena::kFireRocket}), message_step(NameRequest{EntityId{2}}),
                message_step(Holding{{ServerKey{1}}, {ServerKey{3}}}), message_step(GameMessage{}),
                lobby_step(Hello{kProtocolVersion, "arena", 1, Rig::kZone, 1, 2}), lobby_step(Goodbye{})});
  return seeds;
}

Seeds server_payload_seeds() {
  SeededEntropy entropy(2);
  Rig rig(talkative_arena(), testing::clear_cipher(), entropy);
  const TokenBytes token = rig.token_for(1);
  const ResumeToken resume{ServerKey{3}, Rig::kZone, {token.begin(), token.begin() + 1200}, "ws://a"};
  const auto other = testing::small_arena({{"world.tick_rate_hz", 60.0}});
  const Welcome welcome{
      EntityId{3}, rig.model().rate().tick_at(rig.now()), {other->description().begin(), other->description().end()}};
  Seeds seeds = common_seeds();
  seeds.insert(seeds.end(), {message_step(welcome), message_step(resume), message_step(Wanted{{ServerKey{3}}}),
                             message_step(resume) + message_step(Wanted{{ServerKey{3}}}), message_step(Farewell{"bye"}),
                             message_step(CommandResult{1, true, 2, EntityId{9}}), message_step(Cooldowns{{9, 9}}),
                             message_step(SharedChange{welcome.tick}), message_step(SendChange{other->config().send}),
                             message_step(Name{EntityId{4}, "ada"}), message_step(Notice{}), lobby_step(Turnaway{"no"}),
                             lobby_step(RedirectPart{1, 0, 1, {1, 2, 3, 4, 0, 4, 0, 0, 0, 0, 0, 0, 1, 1}})});
  return seeds;
}

Seeds seeds_with_parts() {
  const std::shared_ptr<const Model> other = testing::small_bazaar({{"world.view_radius_m", 20.0}});
  const Welcome welcome{
      EntityId{4}, other->rate().tick_at(Rig::kStart), {other->description().begin(), other->description().end()}};
  const PartsHeld held{next_term(0, Rig::kStart), {{EntityId{4}, PartId{1}, 7}}};
  Seeds seeds = common_seeds();
  seeds.insert(seeds.end(),
               {message_step(welcome), message_step(TypedMessage{MessageType{2}}), message_step(PartsQuestion{1}),
                message_step(held), message_step(PartChange{EntityId{4}, PartId{1}, 9, {{{1, 2, 3}}, {4, 5}}}),
                message_step(PartsForgotten{{EntityId{4}}})});
  return seeds;
}

// A client reads the outside of a token, a server the inside, and both then act on what they read.
void fuzz_token(Bytes input) {
  std::vector<uint8_t> token(input.begin(), input.end());
  if (input.size() > kSealedTokenBytes) token.resize(kConnectTokenBytes);
  SeededEntropy entropy(1);
  Rig rig(talkative_arena(), testing::clear_cipher(), entropy);
  rig.open_zone();
  rig.add_player(token);
  rig.run(kTicksToJoin);
}

Seeds token_seeds() {
  SeededEntropy entropy(1);
  const Address ipv6{{0x20, 0x01, 0x0d, 0xb8}, 1, Address::Family::kIpv6};
  const Admission admission{Rig::kZone, PlayerId{1}, "ada", 0, unix_ms(Rig::kStart)};
  Seeds seeds;
  for (const std::vector<Address>& servers : {std::vector{Rig::kServer}, {Rig::kServer, ipv6}}) {
    seeds.emplace_back(
        text_of(mint_admission(admission, servers, talkative_arena()->config().session, unix_ms(Rig::kStart) / 1000,
                               Rig::kTokenKey, testing::clear_cipher(), entropy)));
  }
  return seeds;
}

}  // namespace

std::vector<Target> datagram_targets() {
  return {{"datagrams_to_server", fuzz_datagrams<Towards::kServer>, datagram_seeds<Towards::kServer>},
          {"datagrams_to_client", fuzz_datagrams<Towards::kClient>, datagram_seeds<Towards::kClient>},
          {"payloads_to_server", fuzz_payloads<Towards::kServer>, client_payload_seeds},
          {"payloads_to_client", fuzz_payloads<Towards::kClient>, server_payload_seeds},
          {"bazaar_payloads_to_server", fuzz_payloads<Towards::kServer, talkative_bazaar>, seeds_with_parts},
          {"bazaar_payloads_to_client", fuzz_payloads<Towards::kClient, talkative_bazaar>, seeds_with_parts},
          {"tokens", fuzz_token, token_seeds}};
}

}  // namespace reckon::fuzz
