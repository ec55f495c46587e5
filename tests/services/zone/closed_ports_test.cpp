#include "zone/closed_ports.h"

#include <gmock/gmock.h>

#include "support/programs/process.h"

namespace reckon::testing {
namespace {

TEST(ClosedPorts, AreToldFromThoseThatOnlyKeepSilent) {
  const Address loopback{{127, 0, 0, 1}, 0, Address::Family::kIpv4};
  const UdpSocket silent(loopback);
  std::optional<UdpSocket> closing(std::in_place, loopback);
  const std::array addresses = {silent.local_address(), closing->local_address()};
  ClosedPorts ports;
  for (int again = 0; again < 3; ++again) EXPECT_THAT(ports.check(addresses), ::testing::IsEmpty());

  closing.reset();
  std::vector<Address> refused;
  ASSERT_TRUE(eventually([&] { return !(refused = ports.check(addresses)).empty(); }));
  EXPECT_THAT(refused, ::testing::ElementsAre(addresses[1]));
}

}  // namespace
}  // namespace reckon::testing
