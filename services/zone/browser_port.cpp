#include "zone/browser_port.h"

#include "net/net_address.h"
#include "os/failure.h"
#include "os/system.h"
#include "text/units.h"

namespace reckon {
namespace {

/// It travels with every token.
constexpr size_t kMaxAdvertisedUrlBytes = 255;
/// Kept for the link to the matchmaker, scrapes and recordings.
constexpr size_t kSpareDescriptors = 256;

bool is_websocket_url(std::string_view url) {
  if (!url.starts_with("ws://") && !url.starts_with("wss://")) return false;
  const std::string_view rest = url.substr(url.find('/') + 2);
  return rest.find_first_of(":/?") != 0 && !rest.empty() &&
         std::ranges::all_of(rest, [](char letter) { return letter > ' ' && letter <= '~' && letter != '#'; });
}

void check_browser_options(const BrowserPort::Options& options) {
  if (!options.address && !(options.url + options.certificate_file + options.key_file).empty()) {
    throw UsageError("--advertise-ws, --ws-cert and --ws-key need --ws");
  }
  if (options.certificate_file.empty() != options.key_file.empty()) {
    throw UsageError("--ws-cert and --ws-key go together");
  }
  if (options.url.size() > kMaxAdvertisedUrlBytes) throw UsageError("--advertise-ws: it is over 255 bytes");
  if (!options.url.empty() && !is_websocket_url(options.url)) {
    throw UsageError("--advertise-ws: " + quote(options.url) + " is not a ws:// or wss:// URL");
  }
}

size_t room_for_connections() {
  const size_t descriptors = raise_descriptor_limit();
  return descriptors - std::min(kSpareDescriptors, descriptors / 2);
}

}  // namespace

BrowserPort::BrowserPort(uv_loop_t& loop, const Options& options, const Address& public_host, DatagramSink& udp,
                         WebSocketServer::Receiver receiver)
    : udp_(udp), url_(options.url) {
  check_browser_options(options);
  if (!options.address) return;
  WebSocketServer::Options listener{*options.address, options.certificate_file, options.key_file};
  listener.max_connections = std::min(listener.max_connections, room_for_connections());
  server_.emplace(loop, system_clock(), listener, std::move(receiver));
  if (!url_.empty()) return;
  const Address reachable{public_host.host, server_->address().port, public_host.family};
  url_ = (options.key_file.empty() ? "ws://" : "wss://") + to_string(reachable) + "/";
}

void BrowserPort::send(const Address& to, Bytes datagram) {
  if (!is_websocket(to)) {
    udp_.send(to, datagram);
  } else if (server_) {
    server_->send(to, datagram);
  }
}

std::string BrowserPort::bound() const { return server_ ? to_string(server_->address()) : ""; }

}  // namespace reckon
