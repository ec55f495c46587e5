#include "authority/replication/snapshot_writer.h"

namespace reckon {
namespace {

constexpr size_t kReliableBytesBesideSnapshot = 320;
constexpr size_t kReliableBytesAlone = kMaxPayloadBytes - 96;
constexpr size_t kMinRecordBytes = 32;
/// The checksum covers motion alone, so other fields that drifted apart are put right this often.
constexpr Duration kOwnStateRefresh = 3s;

size_t longest_exact_bytes(const Layout& layout) {
  size_t bits = 0;
  for_each_field(layout.replicated(), [&](size_t index) {
    const Field::Type type = layout.fields()[index].type;
    bits += type == Field::Type::kFloat ? 33 : number_bits(type == Field::Type::kFlag ? 2 : UINT32_MAX);
  });
  return bits / 8 + 1;
}

}  // namespace

SnapshotWriter::SnapshotWriter(const Publisher& publisher, const Interest& interest, ZoneStats& stats)
    : publisher_(publisher),
      simulation_(publisher.simulation()),
      stats_(stats),
      own_state_bytes_(longest_exact_bytes(simulation_.model().player())),
      records_(publisher, interest) {}

Bytes SnapshotWriter::write(Session& session, Time now, uint32_t far_interval) {
  Channel& channel = session.channel;
  const bool playing = session.phase == Session::Phase::kPlaying;
  const size_t allowance = session.budget.allowance(channel.acks(), now);
  if (allowance == 0 || (!playing && !session.announcing && !channel.wants_packet(now) && !channel.stream().owes_ack()))
    return {};

  const size_t room = allowance - kPacketOverheadBytes;
  BitWriter bits(buffer_);
  PayloadStart::of(session.announcing ? PayloadKind::kTakeover : PayloadKind::kSession, session.channel_id).write(bits);
  if (session.announcing) encode(bits, session.takeover);
  channel.write(bits, std::min(playing ? reliable_room(session) : kReliableBytesAlone, room), now);
  bits.write_flag(playing);
  if (playing) {
    write_own(bits, session, now);
    bits.limit_to(std::max(room, bits.written().size() + kMinRecordBytes));
    const uint16_t waited = records_.write(bits, {session.view, session.player, channel.acks(), far_interval});
    const double wait = waited * double{simulation_.model().rate().seconds()};
    stats_.record_wait.add(wait);
    stats_.longest_record_wait = std::max(stats_.longest_record_wait, wait);
  }
  assert(bits.ok());
  session.budget.spend(bits.written().size() + kPacketOverheadBytes);
  return bits.written();
}

// The own state cannot be cut short, so a player of very many fields and pushes leaves less for messages.
size_t SnapshotWriter::reliable_room(const Session& session) const {
  constexpr size_t kOtherBytes = 96 + kMinRecordBytes;
  constexpr size_t kPushBytes = 8;
  static_assert(kOtherBytes + kMaxFields * number_bits(UINT32_MAX) / 8 + 1 + kMaxPushes * kPushBytes <
                kMaxPayloadBytes);
  if (session.channel.stream().all_acked()) return 0;
  const size_t pushes = simulation_.entities()[session.player].avatar->timeline.pushes().size();
  return std::min(kReliableBytesBesideSnapshot,
                  kMaxPayloadBytes - kOtherBytes - own_state_bytes_ - pushes * kPushBytes);
}

// The client has predicted its own state, and nearly always rightly. So it is sent a checksum, and the state itself
// only after a surprise or when it asks.
void SnapshotWriter::write_own(BitWriter& bits, Session& session, Time now) const {
  const Model& model = simulation_.model();
  const Acks& acks = session.channel.acks();
  const Tick tick = simulation_.tick();
  const Publisher::Progress& progress = publisher_.progress(session.player);

  if (std::exchange(session.surprises_told, progress.surprises) != progress.surprises) {
    session.own_state_due = true;
    session.own_state_repeats.restart();
  } else if (session.own_state_due && session.own_state_repeats.acknowledged(acks)) {
    session.own_state_due = false;
  }
  const bool repeats = session.own_state_due && session.own_state_repeats.due(acks);
  const bool exact = repeats || tick - session.own_state_told >= model.rate().ticks(kOwnStateRefresh);
  const bool advanced = std::exchange(session.confirmed_told, progress.confirmed) != progress.confirmed;

  write_header(bits, {tick, now - model.rate().time_of(tick), publisher_.place(session.player).status.lagging,
                      progress.confirmed, advanced && !exact ? std::optional(progress.checksum) : std::nullopt});
  bits.write_flag(exact);
  if (!exact) return;
  const EntityRecord& player = simulation_.entities()[session.player];
  const Timeline& timeline = player.avatar->timeline;
  write_own_state(bits, model, tick, player.teleports, timeline.confirmed_state(player.entity.state),
                  timeline.pushes());
  session.own_state_told = tick;
  if (repeats) session.own_state_repeats.sent(acks);
}

}  // namespace reckon
