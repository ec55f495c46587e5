// Zone servers talk over the UDP port that players use. So there is no other port to open, and a probe tries the very
// socket and loop that players depend on.
//
//   datagram:  0x0F | nonce (24) | XChaCha20-Poly1305 of the rest, under the token key
//   the rest:  receiver (64) | sender's id | counter (64) | lane (4), type (4) | run (32) | offset (64) | more
//   more:      a chunk's bytes, or for an ack, the begin (64) and end (64) of each stretch that is held after a gap
#pragma once

#include <functional>

#include "fleet/peers/directory.h"
#include "fleet/peers/peer_stream.h"
#include "reckon/v1/peer.pb.h"
#include "transport/packet.h"

namespace reckon {

/// Each is a stream of its own, so that neither waits for the other. A server of release 1.0.0 has only the first.
enum class PeerLane : uint8_t { kBorders, kJournal };

class Peers {
 public:
  using Deliver = std::function<void(v1::PeerMessage&&)>;

  /// It seals with the first of `keys`, and opens with any.
  Peers(const Directory& directory, std::vector<Key> keys, const Cipher& cipher, Entropy& entropy, DatagramSink& sink,
        Deliver deliver);

  /// No netcode packet starts with this byte.
  static bool is_for_peers(Bytes datagram) { return !datagram.empty() && datagram[0] == kPrefix; }
  std::optional<Rejection> receive(const Address& from, Bytes datagram, Time now);

  /// It goes at the next flush(), and arrives in its lane's order unless the server is out of reach for seconds.
  void send(const std::string& server, const v1::PeerMessage& message, Time now, PeerLane lane = PeerLane::kBorders);
  void flush(Time now);
  /// The same, and the sink keeps none of it back.
  void flush_to_the_wire(Time now) {
    flush(now);
    sink_.flush();
  }
  [[nodiscard]] Time next_flush() const;
  [[nodiscard]] size_t backlog(const std::string& server, PeerLane lane = PeerLane::kBorders) const;

  /// Whether it has been heard from in the last moment. Asking keeps it pinged.
  bool is_responsive(const std::string& server, Time now);
  /// The same, as a verdict: nothing until it has answered, or has left several pings in a row unanswered.
  std::optional<bool> probe(const std::string& server, Time now);

 private:
  static constexpr uint8_t kPrefix = 0x0F;
  enum class Type : uint8_t { kPing, kPong, kChunk, kAck };

  struct Stream {
    PeerSender sender;
    PeerReceiver receiver;
    /// The peer's counter in its newest ack.
    uint64_t newest_ack = 0;
    bool owes_ack = false;
  };

  struct Peer {
    explicit Peer(uint32_t first_run);

    /// Where it was last heard from, for one that the directory does not have yet.
    std::optional<Address> source;
    Time used;
    Time heard;
    Time pinged;
    int unanswered = 0;
    uint64_t counter = 0;
    ReplayWindow window;
    /// By lane.
    std::array<Stream, 2> streams;
  };

  /// Null if there are too many.
  Peer* peer(const std::string& id, Time now);
  void forget_unused(Time now);
  void handle(const std::string& id, Peer& peer, uint64_t counter, BitReader& bits, Time now);
  void transmit(const std::string& id, Peer& peer, Type type, const PeerSender::Chunk& chunk = {}, size_t lane = 0);
  void acknowledge(const std::string& id, Peer& peer, size_t lane);

  const Directory& directory_;
  std::vector<Key> keys_;
  const Cipher& cipher_;
  DatagramSink& sink_;
  Deliver deliver_;
  /// A nonce is these random bytes, and then a count.
  std::array<uint8_t, 16> nonce_prefix_;
  uint64_t nonces_ = 0;
  std::map<std::string, Peer> peers_;
  /// The highest that was sent to any peer that is forgotten. That peer may not have forgotten it.
  uint32_t last_forgotten_run_ = 0;
  /// Where the streams from forgotten peers stood. A sender of release 1.0.0 stalls unless it can go on from there.
  std::map<std::string, PeerReceiver> forgotten_;
  std::string serialised_;
};

}  // namespace reckon
