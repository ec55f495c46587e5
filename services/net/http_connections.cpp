#include "net/http_connections.h"

#include <poll.h>
#include <sys/socket.h>

namespace reckon {
namespace {

constexpr Duration kOverdueCheckInterval = 250ms;

bool is_ready(int socket, int16_t event) {
  pollfd one{socket, event, 0};
  return poll(&one, 1, 0) > 0 && (one.revents & event) != 0;
}

}  // namespace

void HttpConnections::open(int socket, Time now) {
  state_.with([&](State& state) { state.by_socket[socket] = {now, Stage::kAsking, now}; });
}

void HttpConnections::enter(int socket, Stage stage, Time now) {
  state_.with([&](State& state) {
    const auto found = state.by_socket.find(socket);
    if (found != state.by_socket.end()) found->second = {found->second.opened, stage, now};
  });
}

void HttpConnections::close(int socket) {
  state_.with([&](State& state) { state.by_socket.erase(socket); });
}

bool HttpConnections::may_stay(int socket, Time now) {
  return state_.with([&](const State& state) {
    const auto found = state.by_socket.find(socket);
    return now >= state.crowded_until && found != state.by_socket.end() && now - found->second.opened < kMaxKeepAlive;
  });
}

// Closing only the reading side lets a request that has already come be answered, however late the server is.
void HttpConnections::hang_up_on_overdue(Time now) {
  state_.with([&](State& state) {
    if (now < state.next_check) return;
    state.next_check = now + kOverdueCheckInterval;
    for (const auto& [socket, connection] : state.by_socket) {
      const Duration taken = now - connection.since;
      if (connection.stage == Stage::kAsking && taken >= kMaxAsking) shutdown(socket, SHUT_RD);
      if (connection.stage != Stage::kWorking && taken >= kMaxAnswering) shutdown(socket, SHUT_RDWR);
    }
  });
}

void HttpConnections::make_room(Duration patience, Time now) {
  state_.with([&](State& state) {
    state.crowded_until = now + kPatienceWhenCrowded;
    for (const auto& [socket, connection] : state.by_socket) {
      const Duration taken = now - connection.since;
      if (connection.stage == Stage::kAsking && taken >= patience) shutdown(socket, SHUT_RD);
      // While there is room to write, it is the server that is slow.
      if (connection.stage == Stage::kAnswering && taken >= kPatienceWhenCrowded && !is_ready(socket, POLLOUT))
        shutdown(socket, SHUT_RDWR);
    }
  });
}

}  // namespace reckon
