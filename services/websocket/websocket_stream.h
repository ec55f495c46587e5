#pragma once

#include <wslay/wslay.h>

#include <optional>

#include "websocket/tls.h"
#include "websocket/upgrade.h"
#include "websocket/websocket_stats.h"

namespace reckon {

/// The server's end of one WebSocket: TLS, the upgrade, then frames. It does no I/O.
class WebSocketStream {
 public:
  using Message = std::vector<uint8_t>;

  /// `tls` is null for none.
  explicit WebSocketStream(const TlsIdentity* tls);
  WebSocketStream(const WebSocketStream&) = delete;
  WebSocketStream& operator=(const WebSocketStream&) = delete;

  /// Adds the messages that these bytes complete. Says why the connection must end, if it must.
  std::optional<WebSocketEnd> receive(Bytes bytes, std::vector<Message>& messages);
  void send(Bytes message);
  void say_goodbye();

  /// What is to be written to the socket. The caller removes what it has written.
  std::vector<uint8_t>& outgoing() { return outgoing_; }

 private:
  std::optional<WebSocketEnd> read_upgrade();
  void start_frames();
  void on_message(const wslay_event_on_msg_recv_arg& message);
  void write_frames();
  void write(Bytes plain);

  std::vector<uint8_t> outgoing_;
  std::optional<TlsStream> tls_;
  std::optional<Upgrade> upgrade_{std::in_place};
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context*)> frames_{nullptr, wslay_event_context_free};
  /// A frame is gathered here, so that it makes one TLS record.
  std::vector<uint8_t> framed_;

  // For the length of one receive().
  Bytes unread_;
  std::vector<Message>* messages_ = nullptr;
  std::optional<WebSocketEnd> end_;
};

}  // namespace reckon
