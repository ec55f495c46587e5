#pragma once

#include "client/client.h"
#include "core/catalogue.h"
#include "core/head_start.h"
#include "core/transport.h"

namespace reckon::c_api {

/// What a handle stands for: a client, the input that is being held, and the last frame.
class Session final : private DatagramSink {
 public:
  /// A copy, so that datagrams that arrive between frames do not change it.
  struct Drawn {
    reckon_entity entity{};
    State state;
  };

  /// With no transport, datagrams wait in the outbox.
  Session(Bytes token, std::unique_ptr<Transport> transport, Time now);

  void receive(const Datagram& datagram);
  void advance(Time now);
  /// False if the input has no such field.
  [[nodiscard]] bool set_input(reckon_field key, double value);
  /// An exception passed through the client, so nothing more of it may run.
  void abandon() { abandoned_ = true; }

  /// Playing starts with a frame, and not with the datagram that came before it.
  [[nodiscard]] uint32_t status() const;
  [[nodiscard]] bool abandoned() const { return abandoned_; }
  [[nodiscard]] const char* end_reason() const;
  [[nodiscard]] EndCode end_code() const { return abandoned_ ? EndCode::kClientFault : client_.end_code(); }
  [[nodiscard]] bool leaving() const { return !abandoned_ && client_.leaving(); }
  [[nodiscard]] reckon_state state() const;
  [[nodiscard]] reckon_link link() const;
  [[nodiscard]] const Drawn& self() const { return self_; }
  [[nodiscard]] const std::vector<Drawn>& others() const { return others_; }
  [[nodiscard]] const State& shared() const { return shared_; }
  [[nodiscard]] const Model& model() const { return client_.stage().model(); }

  Client& client() { return client_; }
  Transport* transport() { return transport_.get(); }
  Outbox& outbox() { return outbox_; }

  // What the pointers that were last handed to the caller point into.
  std::string text;
  ClientEvent event;

 private:
  void send(const Address& to, Bytes datagram) override;
  void draw();

  std::unique_ptr<Transport> transport_;
  Outbox outbox_;
  Layout controls_;
  Input input_;
  HeadStart head_start_;
  Time now_;
  std::optional<Time> last_sent_;
  bool abandoned_ = false;
  reckon_link link_{};
  reckon_state state_{};
  Drawn self_;
  State shared_;
  std::vector<Drawn> others_;
  Client client_;
};

}  // namespace reckon::c_api
