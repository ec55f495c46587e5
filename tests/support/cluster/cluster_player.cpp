#include "placement/seats/player_name.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

LinkConfig parsed_link(std::string_view text) {
  const Result<LinkConfig> link = LinkConfig::parse(text, nullptr);
  if (!link) throw std::invalid_argument(link.error().message);
  return *link;
}

}  // namespace

ClusterPlayer::ClusterPlayer(Cluster& cluster, std::string player_name, const GameDefinition& game,
                             const std::string& token, std::string_view link_text, uint64_t seed)
    : VirtualPlayer(cluster, {{192, 0, 2, static_cast<uint8_t>(cluster.players_made++)}, 1, Address::Family::kIpv4},
                    game, token, parsed_link(link_text), seed),
      name(std::move(player_name)),
      id(player_id(name)),
      cluster_(cluster) {}

void ClusterPlayer::change_port() { ++address.port; }

void ClusterPlayer::start_measuring() {
  longest_gap = {};
  last_snapshot_ = now_;
  crossings = moves = recoveries = 0;
  if (client.status() == Client::Status::kPlaying) client.corrections() = {};
}

void ClusterPlayer::step(Time now) {
  now_ = now;
  if (stalled) return;
  play();
  longest_gap = std::max(longest_gap, now - last_snapshot_);
}

void ClusterPlayer::frame() {
  client.update(now_);
  while (const std::optional<ClientEvent> event = client.next_event()) take(*event);
  while (client.tick_due()) {
    if (on_tick) on_tick();
    client.tick(Input::of(controls));
  }
  const bool playing = client.status() == Client::Status::kPlaying;
  if (playing && now_ >= next_message_ && client.send_message(std::bit_cast<std::array<uint8_t, 4>>(messages_sent_))) {
    ++messages_sent_;
    next_message_ = now_ + 70ms;
  }
  client.flush();
  if (playing && on_frame) on_frame();
}

void ClusterPlayer::take(const ClientEvent& event) {
  crossings += event.crossed_border ? 1 : 0;
  moves += event.type == ClientEvent::Type::kMoved && !event.crossed_border ? 1 : 0;
  if (event.type == ClientEvent::Type::kNotice) notices.emplace_back(event.message.begin(), event.message.end());
  if (event.type == ClientEvent::Type::kRecovered) {
    ++recoveries;
    next_echo_.reset();
  }
  if (event.type != ClientEvent::Type::kMessage) return;
  if (event.message.size() != sizeof messages_sent_) {
    messages.push_back(event.message);
    return;
  }
  const auto number = static_cast<uint32_t>(BitReader(event.message).read(32));
  if (number != next_echo_.value_or(number))
    cluster_.complain(fmt::format("{} got message {} in place of {}", name, number, *next_echo_));
  next_echo_ = number + 1;
  ++echoes;
}

std::optional<DrawnEntity> ClusterPlayer::sees(EntityId entity) {
  const std::span<const DrawnEntity> others = client.draw_others(now_);
  if (std::ranges::count(others, entity, &DrawnEntity::id) > 1) cluster_.complain(name + " draws an entity twice");
  const auto found = std::ranges::find(others, entity, &DrawnEntity::id);
  return found == others.end() ? std::nullopt : std::optional(*found);
}

void ClusterPlayer::head_for(Vec3 goal) {
  const Vec3 move = clamp_length(on_ground(goal - client.prediction().position()) * 6, 8) * (1.0F / 25);
  controls.move_x = move.x;
  controls.move_y = move.y;
}

}  // namespace reckon::testing
