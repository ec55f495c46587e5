#pragma once

#include "reckon/client.h"
#include "support/scene.h"

namespace reckon::testing {

/// A client of the C API behind a modelled link, driven as a browser drives one.
class CPlayer final : public LinkedPeer {
 public:
  CPlayer(VirtualNetwork& network, Bytes token, std::string_view link_text) : LinkedPeer(network, link_text, 77) {
    if (reckon_create(token.data(), token.size(), now(), &client) != RECKON_OK) throw std::invalid_argument("token");
  }
  ~CPlayer() override { reckon_destroy(client); }
  CPlayer(const CPlayer&) = delete;
  CPlayer& operator=(const CPlayer&) = delete;

  [[nodiscard]] double now() const { return to_seconds(network_.now().time_since_epoch()); }
  [[nodiscard]] reckon_state state() const {
    reckon_state state{sizeof state};
    reckon_get_state(client, &state);
    return state;
  }

  reckon_client client = 0;
  /// Added to the times that the client is told.
  double arrival_error_s = 0;
  double frame_error_s = 0;
  /// After each frame.
  std::function<void()> on_frame;
  /// Called with true before each of the client's calls, and with false after it.
  std::function<void(bool)> around_client = [](bool) {};

 private:
  void receive(const Address& from, Bytes datagram) override {
    reckon_address address{sizeof address, uint16_t(from.family == Address::Family::kIpv4 ? 4 : 6), from.port};
    std::ranges::copy(from.host, address.host);
    around_client(true);
    reckon_receive(client, &address, datagram.data(), datagram.size(), now() + arrival_error_s);
    around_client(false);
  }

  void frame() override {
    around_client(true);
    reckon_advance(client, now() + frame_error_s);
    if (on_frame) on_frame();
    around_client(false);
    reckon_address to{sizeof to};
    const uint8_t* data = nullptr;
    for (uint32_t size = 0; reckon_next_datagram(client, &to, &data, &size) == RECKON_OK;) {
      Address address{.port = to.port, .family = to.family == 4 ? Address::Family::kIpv4 : Address::Family::kIpv6};
      std::ranges::copy(to.host, address.host.begin());
      send(address, {data, size});
    }
  }
};

/// Zero if there is none.
inline reckon_field c_field(uint32_t kind, const char* name) {
  reckon_field field = 0;
  reckon_find_field(kind, name, &field);
  return field;
}

}  // namespace reckon::testing
