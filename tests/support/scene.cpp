#include "support/scene.h"

#include <fmt/format.h>

#include "support/granted.h"
#include "transport/sodium_cipher.h"

namespace reckon::testing {

LinkConfig link(std::string_view text) { return granted(LinkConfig::parse(text, nullptr)); }

LinkedPeer::LinkedPeer(VirtualNetwork& network, std::string_view link_text, uint64_t seed)
    : link_config(link(link_text)),
      network_(network),
      port_(network.add_port()),
      up_(link_config, 2 * seed),
      down_(link_config, 2 * seed + 1) {
  up_.start(network.now());
  down_.start(network.now());
  port_.connect(*this);
}

void LinkedPeer::arrive(const Address& from, Bytes datagram, Time time) {
  if (on_datagram) on_datagram(datagram);
  largest_datagram = std::max(largest_datagram, datagram.size());
  if (datagram.size() > path_bytes) return;
  lose_down > 0 ? void(--lose_down) : down_.put(from, datagram, time);
}

void LinkedPeer::send(const Address& to, Bytes datagram) {
  ++packets_sent;
  largest_datagram = std::max(largest_datagram, datagram.size());
  if (datagram.size() > path_bytes) return;
  lose_up > 0 ? void(--lose_up) : up_.put(to, datagram, network_.now());
}

Time LinkedPeer::wake(Time now) {
  if (now >= next_frame_) {
    next_frame_ = now + frame_time;
    if (!paused) {
      std::vector<std::pair<Address, std::vector<uint8_t>>> held;
      down_.drain(now, [&](const Address& from, Bytes datagram, Time) {
        bytes_received += datagram.size();
        if (!reads_backwards) return receive(from, datagram);
        held.emplace(held.begin(), from, std::vector(datagram.begin(), datagram.end()));
      });
      for (const auto& [from, datagram] : held) receive(from, datagram);
      frame();
    }
  }
  up_.drain(now, [&](const Address& to, Bytes datagram, Time) { port_.send(to, datagram); });
  return std::min(next_frame_, up_.next_due());
}

TestPlayer::TestPlayer(VirtualNetwork& network, const GameDefinition& game, Bytes token, std::string_view link_text,
                       uint64_t seed, const Cipher& cipher)
    : LinkedPeer(network, link_text, seed), started(network.now()), client({game, cipher, *this}, token, now()) {}

Time TestPlayer::now() const {
  return Time{from_seconds(to_seconds(network_.now() - started) * clock_rate) + clock_jump};
}

void TestPlayer::frame() {
  client.update(now());
  while (client.tick_due()) {
    if (on_tick) on_tick();
    client.tick(Input::of(controls));
    controls.jump = false;
  }
  client.flush();
  while (auto event = client.next_event()) events.push_back(std::move(*event));
  if (on_frame && client.status() == Client::Status::kPlaying) on_frame();
}

std::optional<DrawnEntity> TestPlayer::sees(EntityId id) {
  const std::span<const DrawnEntity> others = client.draw_others(now());
  const auto found = std::ranges::find(others, id, &DrawnEntity::id);
  return found == others.end() ? std::nullopt : std::optional(*found);
}

int TestPlayer::count(ClientEvent::Type type) const { return std::ranges::count(events, type, &ClientEvent::type); }

RawPlayer::RawPlayer(VirtualNetwork& network, Bytes token, const Hello& hello, std::string_view link_text)
    : LinkedPeer(network, link_text, 99), connection(token, sodium_cipher(), *this, network.now()), hello_(hello) {
  frame_time = network.model().rate().period();
}

void RawPlayer::send_packet(const std::function<void(BitWriter&)>& body) {
  std::array<uint8_t, kMaxPayloadBytes> buffer{};
  BitWriter bits(buffer);
  PayloadStart::of(PayloadKind::kTakeover, takeover_.value().channel_id).write(bits);
  bits.write_u64(takeover_->channel_id);
  channel.write(bits, 600, network_.now());
  body(bits);
  connection.send(bits.written(), network_.now());
}

void RawPlayer::receive(const Address& from, Bytes datagram) {
  BitReader bits(connection.receive(from, datagram, network_.now()));
  const PayloadStart start = PayloadStart::read(bits);
  if (Turnaway turnaway; start.kind == PayloadKind::kLobby && decode(bits, turnaway)) farewell = turnaway.reason;
  if (start.kind == PayloadKind::kTakeover) decode(bits, takeover_.emplace());
  if (start.kind == PayloadKind::kLobby || channel.read(bits, network_.now()).rejection) return;
  for (Bytes bytes; !(bytes = channel.stream().next_message()).empty();) {
    BitReader message(bytes);
    const auto type = static_cast<ReliableType>(message.read(8));
    if (type == ReliableType::kWelcome) decode(message, welcome.emplace());
    if (Farewell parting; type == ReliableType::kFarewell && decode(message, parting)) farewell = parting.reason;
  }
}

void RawPlayer::frame() {
  connection.update(network_.now());
  if (connection.status() != Connection::Status::kConnected) return;
  if (!takeover_) {
    send_in_lobby(hello_, [&](Bytes payload) { connection.send(payload, network_.now()); });
    return;
  }
  on_frame ? on_frame() : send_packet([](BitWriter& bits) { write_inputs(bits, {}, false, {}, {}); });
}

Scene::Scene(SettingValues settings, const ServerGame& game)
    : network(game, make_model(std::move(settings), game), sodium_cipher(), 1),
      zone(network.open_zone(world_zone(0, 0), nullptr)) {}

TestPlayer& Scene::connect(const GameDefinition& game, PlayerId player, std::string_view link_text) {
  auto made = std::make_unique<TestPlayer>(network, game, network.token_for(zone, player), link_text, peers_.size());
  return static_cast<TestPlayer&>(*peers_.emplace_back(std::move(made)));
}

TestPlayer& Scene::add(Vec3 position, std::string_view link_text) {
  TestPlayer& player = connect(test_game().definition, PlayerId{peers_.size()}, link_text);
  run_until([&] { return player.client.status() != Client::Status::kConnecting; }, 30s);
  if (player.client.status() != Client::Status::kPlaying) return player;
  in_zone([&](ZoneAccess& access) { access.teleport(player.client.entity(), position); });
  run(1s);
  player.client.corrections() = {};
  return player;
}

RawPlayer& Scene::add_raw(const Hello& hello, std::string_view link_text) {
  auto made = std::make_unique<RawPlayer>(network, network.token_for(zone, PlayerId{peers_.size()}), hello, link_text);
  auto& player = static_cast<RawPlayer&>(*peers_.emplace_back(std::move(made)));
  run(1s);
  return player;
}

Duration Scene::run_until(const std::function<bool()>& done, Duration limit) {
  Duration taken{};
  for (; taken < limit && !done(); taken += 5ms) run(5ms);
  return taken;
}

void Scene::in_zone(std::function<void(ZoneAccess&)> action) {
  script().pending.push_back(std::move(action));
  run_until([] { return script().pending.empty(); });
}

std::unique_ptr<Experiment> experiment(SettingValues settings, int bots, const std::vector<std::string>& behaviours,
                                       std::string_view link_text, uint64_t seed) {
  auto made = std::make_unique<Experiment>(
      test_game(), sodium_cipher(),
      Experiment::Plan{
          make_model(std::move(settings)), bots, *Casting::named(test_game(), behaviours), link(link_text), {}, seed});
  made->admit_bots();
  return made;
}

void print_figure(const std::string& what, double value) { fmt::print("figure: {}: {:.4g}\n", what, value); }

}  // namespace reckon::testing
