#include "placement/seats/connect_tokens.h"

#include "placement/seats/player_name.h"

namespace reckon {

WayIn admit(const Replica& replica, const FleetView& view, const v1::Lease& lease, const std::string& name,
            uint32_t team, Time now) {
  const v1::ServerStatus& server = view.server(lease.server())->status();
  std::vector<Address> addresses = addresses_of(server);
  if (const v1::ServerRecord* standby = view.standby_for(server)) {
    for (const Address& address : addresses_of(standby->status())) {
      if (addresses.size() < kMaxTokenAddresses) addresses.push_back(address);
    }
  }
  const Replica::Setup& setup = replica.setup;
  const TokenBytes token =
      mint_admission({ZoneId{lease.zone()}, player_id(name), name, team, unix_ms(now)}, std::move(addresses),
                     replica.config().session, unix_ms(now) / 1000, setup.token_key, setup.cipher, setup.entropy);
  return {{token.begin(), token.end()}, server.ws_url()};
}

}  // namespace reckon
