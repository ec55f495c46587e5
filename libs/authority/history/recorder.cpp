#include "authority/history/recorder.h"

namespace reckon {
namespace {

using recording::EventType;
using recording::PlayerEvent;

constexpr size_t kMaxEventBytes = ReliableStream::kMaxMessageBytes + 1024;

}  // namespace

void Recorder::add(const auto& event, auto&& append) {
  BitWriter bits(event_);
  bits.write(static_cast<uint8_t>(event.kType), 8);
  encode(bits, event);
  append(bits);
  assert(bits.ok());
  const Bytes written = bits.written();
  frame_.insert(frame_.end(), written.begin(), written.end());
}

void Recorder::add(const auto& event) {
  add(event, [](BitWriter&) {});
}

Recorder::Recorder(const ZoneState& zone, const ZoneSeed& seed, const v1::Checkpoint* saved,
                   std::unique_ptr<RecordingSink> sink)
    : zone_(zone), sink_(std::move(sink)), event_(kMaxEventBytes), frame_(recording::kFrameHeaderBytes) {
  BitWriter header(event_);
  header.write_bytes(recording::kMagic);
  header.write(recording::kVersion, 32);
  sink_->append(header.written());
  const Model& model = zone.model();
  std::string checkpoint = saved != nullptr ? saved->SerializeAsString() : "";
  event_.resize(kMaxEventBytes + checkpoint.size());
  add(recording::Start{std::string(model.definition().name),
                       model.definition().version,
                       seed,
                       {model.description().begin(), model.description().end()},
                       std::move(checkpoint)});
  end_frame();
}

Recorder::~Recorder() {
  // Events since the last tick changed no state that was ever hashed.
  frame_.resize(recording::kFrameHeaderBytes);
  add(recording::End{});
  end_frame();
}

void Recorder::join(const PlayerInfo& player) {
  add(recording::Join{player.id, std::string(player.name), player.team});
}
void Recorder::set_send(const SendConfig& send) { add(recording::Send{{send}}); }

void Recorder::cross(const v1::Crossing& crossing) {
  const recording::Crossing event{crossing.SerializeAsString()};
  event_.resize(std::max(event_.size(), kMaxEventBytes + event.message.size()));
  add(event);
}

void Recorder::rejoin(EntityIndex player) { add(PlayerEvent<EventType::kRejoin>{player}); }
void Recorder::leave(EntityIndex player) { add(PlayerEvent<EventType::kLeave>{player}); }

void Recorder::inputs(EntityIndex player, const InputBatch& batch) {
  add(PlayerEvent<EventType::kInputs>{player},
      [&](BitWriter& bits) { write_inputs(bits, zone_.model().input(), false, batch.last(), batch.inputs); });
}

void Recorder::command(EntityIndex player, const CommandRequest& request, Duration plausible_rewind) {
  add(PlayerEvent<EventType::kCommand>{player}, [&](BitWriter& bits) {
    encode(bits, request);
    bits.write_u64(plausible_rewind.count());
  });
}

void Recorder::message(EntityIndex player, Bytes message) {
  add(PlayerEvent<EventType::kMessage>{player},
      [&](BitWriter& bits) { Encoder(bits).text(message, ReliableStream::kMaxMessageBytes); });
}

void Recorder::backlog(EntityIndex player, uint32_t bytes) {
  add(PlayerEvent<EventType::kBacklog>{player}, [&](BitWriter& bits) { bits.write_number(bytes); });
}

void Recorder::tick() {
  add(recording::TickEnd{zone_.now, zone_.hash()});
  end_frame();
}

void Recorder::end_frame() {
  const Bytes events = Bytes(frame_).subspan(recording::kFrameHeaderBytes);
  BitWriter header({frame_.data(), recording::kFrameHeaderBytes});
  header.write(events.size(), 32);
  header.write(recording::checksum(events), 32);
  sink_->append(frame_);
  frame_.resize(recording::kFrameHeaderBytes);
}

}  // namespace reckon
