#include <gtest/gtest.h>

#include "matchmaker/api/gate.h"
#include "net/net_address.h"

namespace reckon::testing {
namespace {

TEST(RateLimits, EachCallerHasItsOwnAllowanceWhichRefills) {
  reckon::Gate gate({}, {.player_rate = 2, .backend_rate = 100});
  Time now{1h};
  const auto allowed = [&](const char* address, const std::optional<Caller>& caller) {
    int count = 0;
    while (count < 2000 && !gate.limit({"", *parse_ip(address)}, caller, 1, now)) ++count;
    return count;
  };
  EXPECT_EQ(allowed("192.0.2.1", {}), 20);
  EXPECT_EQ(allowed("::ffff:192.0.2.1", {}), 0);
  EXPECT_EQ(allowed("2001:db8::1", {}), 20);
  EXPECT_EQ(allowed("[2001:db8::2]", {}), 0) << "one /64";
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kPlayer, "k", "ann"}), 20);
  EXPECT_EQ(allowed("192.0.2.2", Caller{KeyUse::kPlayer, "k", "ann"}), 0);
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kBackend, "k", "one"}), 1000);
  EXPECT_EQ(allowed("192.0.2.1", Caller{KeyUse::kBackend, "k", "other"}), 0);
  now += 1s;
  EXPECT_EQ(allowed("192.0.2.1", {}), 2);
}

}  // namespace
}  // namespace reckon::testing
