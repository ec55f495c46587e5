#include "native/nat64.h"

#include <gtest/gtest.h>

namespace reckon::testing {
namespace {

class BehindNat64 : public ::testing::Test {
 protected:
  static Address server(uint8_t number) { return {{192, 0, 2, number}, 7410, Address::Family::kIpv4}; }
  static Address made_up(const Address& v4) {
    return {{0, 0x64, 0xFF, 0x9B, 0, 0, 0, 0, 0, 0, 0, 0, v4.host[0], v4.host[1], v4.host[2], v4.host[3]},
            v4.port,
            Address::Family::kIpv6};
  }

  bool has_ipv4_ = false;
  int look_ups_ = 0;
  Time now_{1h};
  c_api::Nat64 nat64_{[this](const Address& v4) {
    ++look_ups_;
    return has_ipv4_ ? v4 : made_up(v4);
  }};
};

TEST_F(BehindNat64, AServerIsLookedUpOnceAndItsRepliesComeFromTheAddressInTheToken) {
  for (int frame = 0; frame < 1000; ++frame, now_ += 33ms) {
    ASSERT_EQ(nat64_.to_network(server(1), now_), made_up(server(1)));
    ASSERT_EQ(nat64_.from_network(made_up(server(1)), now_), server(1));
  }
  EXPECT_EQ(look_ups_, 1);
}

TEST_F(BehindNat64, OtherAddressesAreLeftAlone) {
  EXPECT_EQ(nat64_.to_network(made_up(server(2)), now_), made_up(server(2)));
  EXPECT_EQ(nat64_.from_network(made_up(server(2)), now_), made_up(server(2)));
  EXPECT_EQ(look_ups_, 0);
}

TEST_F(BehindNat64, AChangeOfNetworkIsFollowedWithoutALookUpForEachDatagram) {
  nat64_.to_network(server(1), now_);
  has_ipv4_ = true;
  for (int frame = 0; frame < 300; ++frame) nat64_.to_network(server(1), now_ += 10ms);
  EXPECT_EQ(nat64_.to_network(server(1), now_), server(1));
  EXPECT_EQ(look_ups_, 2);
}

TEST_F(BehindNat64, TheServerThatAnswersOutlastsAnyNumberThatDoNot) {
  nat64_.to_network(server(0), now_);
  for (uint8_t number = 1; number < 255; ++number) {
    nat64_.to_network(server(number), now_ += 1ms);
    ASSERT_EQ(nat64_.from_network(made_up(server(0)), now_ += 1ms), server(0));
  }
  EXPECT_EQ(nat64_.from_network(made_up(server(1)), now_), made_up(server(1)));
}

}  // namespace
}  // namespace reckon::testing
