#include "fleet/peers/peers.h"

#include "wire/codec.h"

namespace reckon {
namespace {

/// Keeps these apart from tokens, which the same key seals.
constexpr std::string_view kPeerContext = "reckon peer 1";
constexpr size_t kNonceBytes = 24;
constexpr size_t kMaxIdBytes = 64;
constexpr size_t kMaxPlainBytes = kMaxDatagramBytes - 1 - kNonceBytes - kTagBytes;
constexpr size_t kChunkHeaderBytes = 36;
constexpr size_t kMaxPeers = 4096;
constexpr Duration kPeerMemory = 10min;
constexpr Duration kPingInterval = 100ms;
constexpr Duration kResponsiveWithin = 300ms;
constexpr int kPingsToFail = 5;
/// What a socket with Linux's default buffer holds, with room left for players.
constexpr uint64_t kBorderWindowBytes = 64 << 10;

}  // namespace

Peers::Peers(const Directory& directory, std::vector<Key> keys, const Cipher& cipher, Entropy& entropy,
             DatagramSink& sink, Deliver deliver)
    : directory_(directory),
      keys_(std::move(keys)),
      cipher_(cipher),
      sink_(sink),
      deliver_(std::move(deliver)),
      nonce_prefix_(entropy.draw<std::array<uint8_t, 16>>()) {}

// A whole entry has to leave ahead of its tick's snapshots, so the journal's window is wide.
Peers::Peer::Peer(uint32_t first_run)
    : streams{{{{first_run, kBorderWindowBytes}}, {{first_run, PeerSender::kWidestWindowBytes}}}} {}

Peers::Peer* Peers::peer(const std::string& id, Time now) {
  if (peers_.size() >= kMaxPeers && !peers_.contains(id)) return nullptr;
  const auto [entry, is_new] = peers_.try_emplace(id, last_forgotten_run_ + 1);
  Peer& found = entry->second;
  if (is_new) {
    if (auto earlier = forgotten_.extract(id)) found.streams[0].receiver = std::move(earlier.mapped());
  }
  found.used = now;
  return &found;
}

void Peers::forget_unused(Time now) {
  for (auto entry = peers_.begin(); entry != peers_.end();) {
    auto& [id, peer] = *entry;
    if (now - peer.used <= kPeerMemory) {
      ++entry;
      continue;
    }
    for (const Stream& stream : peer.streams) last_forgotten_run_ = std::max(last_forgotten_run_, stream.sender.run());
    if (forgotten_.size() == kMaxPeers)
      forgotten_.erase(
          std::ranges::min_element(forgotten_, {}, [](const auto& each) { return each.second.progressed(); }));
    (forgotten_[id] = std::move(peer.streams[0].receiver)).free_buffer();
    entry = peers_.erase(entry);
  }
}

std::optional<Rejection> Peers::receive(const Address& from, Bytes datagram, Time now) {
  if (datagram.size() > kMaxDatagramBytes) return Rejection::kOversized;
  if (datagram.size() <= 1 + kNonceBytes + kTagBytes) return Rejection::kMalformed;
  std::array<uint8_t, kMaxPlainBytes> buffer;
  const Bytes sealed = datagram.subspan(1 + kNonceBytes);
  const MutableBytes plain = std::span(buffer).first(sealed.size() - kTagBytes);
  const auto opens = [&](const Key& key) {
    return cipher_.open(plain, sealed, bytes_of(kPeerContext), datagram.subspan(1, kNonceBytes), key);
  };
  if (std::ranges::none_of(keys_, opens)) return Rejection::kForged;

  BitReader bits(plain);
  // It is for the server that had this address before.
  if (bits.read_u64() != hash_of(bytes_of(directory_.self().id))) return Rejection::kWrongServer;
  std::string id;
  Decoder(bits).text(id, kMaxIdBytes);
  const uint64_t counter = bits.read_u64();
  Peer* sender = bits.ok() ? peer(id, now) : nullptr;
  if (sender == nullptr) return Rejection::kMalformed;
  if (sender->window.rejects(counter)) return Rejection::kReplayed;
  sender->window.accept(counter);
  sender->source = from;
  sender->heard = std::max(sender->heard, now);
  sender->unanswered = 0;
  handle(id, *sender, counter, bits, now);
  return std::nullopt;
}

void Peers::handle(const std::string& id, Peer& peer, uint64_t counter, BitReader& bits, Time now) {
  const auto type = static_cast<Type>(bits.read(4));
  const size_t lane = bits.read(4);
  const auto run = static_cast<uint32_t>(bits.read(32));
  const uint64_t offset = bits.read_u64();
  if (!bits.ok() || lane >= peer.streams.size()) return;
  Stream& stream = peer.streams[lane];
  if (type == Type::kPing) transmit(id, peer, Type::kPong);
  if (type == Type::kAck && counter > stream.newest_ack) {
    stream.newest_ack = counter;
    std::vector<HeldBytes> held(std::min(bits.bits_left() / 8 / sizeof(HeldBytes), PeerReceiver::kMaxHeldInAck));
    for (HeldBytes& each : held) each = {bits.read_u64(), bits.read_u64()};
    stream.sender.acknowledge(run, offset, held, now);
  }
  if (type != Type::kChunk) return;
  if (stream.receiver.accept({run, offset, bits.read_bytes(bits.bits_left() / 8)}, now)) stream.owes_ack = true;
  for (Bytes bytes; !(bytes = stream.receiver.next_message()).empty();) {
    v1::PeerMessage message;
    if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) deliver_(std::move(message));
  }
}

void Peers::transmit(const std::string& id, Peer& peer, Type type, const PeerSender::Chunk& chunk, size_t lane) {
  const ServerInfo* known = directory_.server(id);
  if (keys_.empty() || (known == nullptr && !peer.source)) return;
  std::array<uint8_t, kMaxPlainBytes> plain;
  BitWriter bits(plain);
  bits.write_u64(hash_of(bytes_of(id)));
  Encoder(bits).text(directory_.self().id, kMaxIdBytes);
  // Above any that was used before this peer was last forgotten.
  if (peer.counter == 0) peer.counter = nonces_;
  bits.write_u64(++peer.counter);
  ++nonces_;
  bits.write(static_cast<uint8_t>(type) | lane << 4, 8);
  bits.write(chunk.run, 32);
  bits.write_u64(chunk.offset);
  bits.write_bytes(chunk.bytes);

  DatagramBuffer datagram{kPrefix};
  const MutableBytes nonce = std::span(datagram).subspan(1, kNonceBytes);
  std::ranges::copy(nonce_prefix_, nonce.begin());
  std::memcpy(&nonce[nonce_prefix_.size()], &nonces_, sizeof nonces_);
  const MutableBytes sealed = std::span(datagram).subspan(1 + kNonceBytes, bits.written().size() + kTagBytes);
  cipher_.seal(sealed, bits.written(), bytes_of(kPeerContext), nonce, keys_.front());
  sink_.send(known != nullptr ? known->peer_address : *peer.source,
             Bytes(datagram).first(1 + kNonceBytes + sealed.size()));
}

void Peers::send(const std::string& server, const v1::PeerMessage& message, Time now, PeerLane lane) {
  Peer* to = peer(server, now);
  if (to != nullptr && message.SerializeToString(&serialised_))
    to->streams[static_cast<size_t>(lane)].sender.queue(serialised_, now);
}

void Peers::acknowledge(const std::string& id, Peer& peer, size_t lane) {
  const PeerReceiver& receiver = peer.streams[lane].receiver;
  std::array<uint8_t, PeerReceiver::kMaxHeldInAck * sizeof(HeldBytes)> buffer;
  BitWriter bits(buffer);
  for (const HeldBytes held : receiver.held()) {
    bits.write_u64(held.begin);
    bits.write_u64(held.end);
  }
  transmit(id, peer, Type::kAck, {receiver.run(), receiver.received(), bits.written()}, lane);
}

void Peers::flush(Time now) {
  const size_t room = kMaxPlainBytes - kChunkHeaderBytes - directory_.self().id.size();
  forget_unused(now);
  for (auto& [id, peer] : peers_) {
    for (size_t lane = 0; lane < peer.streams.size(); ++lane) {
      Stream& stream = peer.streams[lane];
      if (std::exchange(stream.owes_ack, false)) acknowledge(id, peer, lane);
      for (PeerSender::Chunk chunk; !(chunk = stream.sender.next(room, now)).bytes.empty();)
        transmit(id, peer, Type::kChunk, chunk, lane);
    }
  }
}

Time Peers::next_flush() const {
  Time next = Time::max();
  for (const auto& [id, peer] : peers_) {
    for (const Stream& stream : peer.streams) next = std::min(next, stream.sender.resend_at());
  }
  return next;
}

size_t Peers::backlog(const std::string& server, PeerLane lane) const {
  const auto found = peers_.find(server);
  return found == peers_.end() ? 0 : found->second.streams[static_cast<size_t>(lane)].sender.backlog();
}

bool Peers::is_responsive(const std::string& server, Time now) {
  Peer* asked = peer(server, now);
  if (asked == nullptr) return false;
  if (now - std::max(asked->heard, asked->pinged) >= kPingInterval) {
    // Pings from an earlier bout of asking say nothing of the present.
    asked->unanswered = now - asked->pinged > 1s ? 1 : asked->unanswered + 1;
    asked->pinged = now;
    transmit(server, *asked, Type::kPing);
  }
  return now - asked->heard <= kResponsiveWithin;
}

// Pings are counted, not time, so that a prober that was itself held up accuses nobody.
std::optional<bool> Peers::probe(const std::string& server, Time now) {
  if (is_responsive(server, now)) return true;
  const Peer* asked = peer(server, now);
  return asked != nullptr && asked->unanswered > kPingsToFail ? std::optional(false) : std::nullopt;
}

}  // namespace reckon
