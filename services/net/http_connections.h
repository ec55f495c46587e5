#pragma once

#include <map>

#include "os/guarded.h"
#include "wire/time.h"

namespace reckon {

/// Bounds how long a caller can hold a connection. The library has only a limit on silence, which a byte now and then
/// gets around. Any thread may use it.
///
///   open -> kAsking -> kWorking -> kAnswering -> close
///              ^-----------------------'
class HttpConnections {
 public:
  /// A TLS handshake is part of the first asking. Only working is the server's own time, and has no limit.
  enum class Stage : uint8_t { kAsking, kWorking, kAnswering };

  static constexpr Duration kMaxAsking = 10s;
  static constexpr Duration kMaxAnswering = 60s;
  static constexpr Duration kMaxKeepAlive = 60s;
  /// Enough for a handshake and a request from across the world.
  static constexpr Duration kPatienceWhenCrowded = 1s;

  void open(int socket, Time now);
  void enter(int socket, Stage stage, Time now);
  /// Before the socket is closed, since its number may then be another's.
  void close(int socket);

  /// False if the next answer must be its last.
  [[nodiscard]] bool may_stay(int socket, Time now);
  /// Call it often.
  void hang_up_on_overdue(Time now);
  /// Others are waiting. It hangs up on those that have been asking for `patience`, and on slow readers.
  void make_room(Duration patience, Time now);

 private:
  struct Connection {
    Time opened;
    Stage stage{};
    Time since;
  };
  struct State {
    std::map<int, Connection> by_socket;
    Time crowded_until;
    Time next_check;
  };

  Guarded<State> state_;
};

}  // namespace reckon
