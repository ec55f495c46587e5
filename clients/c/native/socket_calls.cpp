// The calls for a client with a socket of its own.
#include "core/handles.h"
#include "core/platform.h"
#include "native/socket.h"
#include "transport/sodium_cipher.h"

using namespace reckon;
using namespace reckon::c_api;

namespace {

/// So that a flood cannot hold up a frame. The rest wait for the next one.
constexpr int kMaxDatagramsPerUpdate = 512;

}  // namespace

const Cipher& reckon::c_api::platform_cipher() { return sodium_cipher(); }

reckon_result reckon_connect(const void* token, uint32_t token_size, reckon_client* client) {
  if (client != nullptr) *client = 0;
  return guarded([&]() -> reckon_result {
    std::unique_ptr<Transport> socket = open_socket();
    if (!socket) return RECKON_ERROR_SOCKET;
    const Time now = socket->now();
    return open_session(token, token_size, std::move(socket), now, client);
  });
}

reckon_result reckon_update(reckon_client client) {
  return with_session(client, [](Session& session) -> reckon_result {
    Transport* socket = session.transport();
    if (socket == nullptr) return RECKON_ERROR_TRANSPORT;
    for (int count = 0; count < kMaxDatagramsPerUpdate; ++count) {
      const std::optional<Datagram> datagram = socket->receive();
      if (!datagram) break;
      if (!datagram->bytes.empty()) session.receive(*datagram);
    }
    session.advance(socket->now());
    return RECKON_OK;
  });
}
