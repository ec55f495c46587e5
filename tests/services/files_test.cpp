#include <fmt/format.h>
#include <gmock/gmock.h>

#include "auth/credentials.h"
#include "config/config_file.h"
#include "net/net_address.h"
#include "os/base64.h"
#include "os/failure.h"
#include "os/files.h"
#include "os/system.h"
#include "support/process.h"
#include "support/test_game.h"

namespace reckon::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

std::string with_crlf(std::string_view text) {
  std::string out;
  for (const char c : text) out += c == '\n' ? "\r\n" : std::string(1, c);
  return out;
}

/// As PowerShell's `>` writes it.
std::string as_utf16(std::string_view ascii) {
  std::string out = "\xFF\xFE";
  for (const char c : with_crlf(ascii)) (out += c) += '\0';
  return out;
}

std::vector<std::string> as_people_save_it(const std::string& text) {
  std::string with_cr = text;
  std::ranges::replace(with_cr, '\n', '\r');
  return {with_cr,         text,           text.substr(0, text.size() - 1), "\xEF\xBB\xBF" + text,
          with_crlf(text), as_utf16(text), "\n# note\n" + text + "\n\n"};
}

class Files : public ::testing::Test {
 protected:
  std::shared_ptr<const Model> load(std::string_view text) {
    return ConfigFile::load(scratch_.write("reckon.toml", text)).model(test_game().definition);
  }
  Scratch scratch_;
};

TEST_F(Files, AConfigurationReadsTheSameHoweverItWasSaved) {
  for (const std::string& text :
       as_people_save_it("[world]\nsize_m = [100, 80.5]\n[send]\npolicy = \"paper\"\nk = 10.0\n")) {
    const Config config = load(text)->config();
    EXPECT_EQ(config.world.size_m, (std::array{100.0, 80.5}));
    EXPECT_EQ(config.send.policy, SendConfig::Policy::kPaper);
    EXPECT_EQ(config.send.k, 10);
  }
}

TEST_F(Files, TheSettingsInEffectReadBackAsThemselves) {
  const SettingValues settings =
      load("[send]\nposition_tolerance_m = 0.00001\n[game]\nmap = \"pillars\"\n")->settings();
  EXPECT_EQ(load(to_toml(settings))->settings(), settings);
}

TEST_F(Files, AMistakeInAConfigurationNamesTheFileTheLineAndTheKey) {
  const auto fails_with = [&](std::string_view text, const std::string& message) {
    EXPECT_THAT([&] { load(text); }, ThrowsMessage<UsageError>(HasSubstr("reckon.toml: " + message)));
  };
  fails_with("[send]\n\npolicey = \"fixed\"\n", "line 3: send.policey is not a known setting");
  fails_with("[world]\ntick_rate_hz = \"30\"\n",
             R"(line 2: world.tick_rate_hz must be a whole number from 10 to 128, not "30")");
  fails_with("[world]\nsize_m = [1, 2, 3]\n", "line 2: world.size_m must be");
  fails_with("[send]\nk = nan\n", "line 2: send.k must be");
  fails_with("[send]\nk = 1\nk = 2\n", "line 3");
  fails_with("[game]\nmap = \"moon\"\n", "line 2: game.map must be one of");
  fails_with("[send]\nposition_tolerance_m = 0,15\n", "line 2: position_tolerance_m: ");
  fails_with("[send]\npolicy = fixed\n", "line 2: policy: ");
  fails_with("[World]\nGrid = [2, 2]\n", "line 2: World.Grid is not a known setting; did you mean world.grid?");
  fails_with("tick_rate = 60\n", "line 1: tick_rate is not a known setting; did you mean world.tick_rate_hz?");
  fails_with("\n" + std::string(5000, 'a') + " = 1\n", "line 2: it is longer than 4096 bytes");
  std::string queues;
  for (int i = 100; i <= 164; ++i) queues += "[queues.q" + std::to_string(i) + "]\n";
  fails_with(queues, "line 65: queues.q164 is one more than 64 queues");
}

TEST_F(Files, EveryNumberInTheSettingsHasARange) {
  const auto world = load("");
  SettingValues all = world->settings();
  all.merge(ConfigFile().queues(*world).at("default").in_effect);
  for (const auto& [key, value] : all) {
    for (const std::string bad : {"nan", "inf", "-inf", "-1", "1e30", "9223372036854775807"}) {
      const std::string text = std::holds_alternative<std::array<double, 2>>(value) ? "[8, " + bad + "]" : bad;
      const ConfigFile config = ConfigFile::load(scratch_.write("reckon.toml", fmt::format("{} = {}", key, text)));
      const auto read = [&] { (void)config.queues(*config.model(test_game().definition)); };
      EXPECT_THAT(read, ThrowsMessage<UsageError>(HasSubstr("reckon.toml: line 1: " + key + " must be")));
    }
  }
}

TEST_F(Files, TextIsDecodedOrRefusedWhole) {
  using namespace std::string_literals;
  const auto read = [&](const std::string& bytes) { return read_text_file(scratch_.write("f", bytes), 1 << 20); };
  EXPECT_EQ(*read("\xFE\xFF\0\xE9\xD8\x3D\xDE\0"s), "\u00E9\U0001F600");
  EXPECT_THAT(read("PK\3\4\0\0"s).error().message, EndsWith("/f is not text: save it as UTF-8"));
  EXPECT_THAT(read(std::string((1 << 20) + 1, ' ')).error().message, EndsWith("/f is larger than 1 MiB"));
}

TEST_F(Files, AKeyFileReadsTheSameHoweverItWasSaved) {
  const std::string text = KeyRing::generate(system_entropy()).to_text();
  for (const std::string& saved : as_people_save_it(text))
    EXPECT_EQ(KeyRing::load(scratch_.write("k", saved)).to_text(), text);
}

TEST_F(Files, AnErrorInAKeyFileDoesNotRepeatTheSecret) {
  const std::string secret = to_base64(system_entropy().draw<Key>());
  for (const std::string& line : {secret, "token a " + secret.substr(4), secret + " a b", "token " + secret + " x"}) {
    const std::string message = KeyRing::parse("\n" + line).error().message;
    EXPECT_THAT(message, HasSubstr("line 2: "));
    EXPECT_THAT(message, Not(HasSubstr(secret.substr(10, 8))));
  }
}

TEST_F(Files, KeysInTheWrongPlaceAreNotRepeated) {
  const std::string secret = to_base64(system_entropy().draw<Key>());
  const auto keeps_it = ThrowsMessage<UsageError>(Not(HasSubstr(secret.substr(10, 8))));
  for (const std::string& text : {"admin a " + secret, "# keys\nadmin a " + secret}) {
    EXPECT_THAT([&] { KeyRing::load(text); }, keeps_it);
    EXPECT_THAT([&] { load(text); }, keeps_it);
  }
}

TEST_F(Files, AnOutputThatIsNeverFinishedLeavesTheEarlierOneAsItWas) {
  const std::string path = scratch_.write("report.json", "earlier");
  OutputFile(path).write("half");
  EXPECT_EQ(read_file(path), "earlier");
  EXPECT_THAT([&] { OutputFile(scratch_.path("no/such/folder")).commit(); },
              ThrowsMessage<UsageError>(EndsWith("No such file or directory")));
}

TEST(Keys, ARoleGetsOnlyTheKeysThatItNeeds) {
  const KeyRing root = KeyRing::generate(system_entropy());
  const KeyRing zone = root.for_role("zone");
  EXPECT_EQ(zone.keys().size(), 2);
  EXPECT_EQ(zone.first(KeyUse::kToken).secret, root.first(KeyUse::kToken).secret);
  EXPECT_THAT([&] { (void)zone.for_role("admin"); }, ThrowsMessage<UsageError>(HasSubstr("no admin key")));
}

TEST(Credentials, OnlyAnUnexpiredOneSignedWithAKnownKeyPasses) {
  const KeyRing keys = KeyRing::generate(system_entropy());
  NamedKey fleet = keys.first(KeyUse::kFleet);
  const std::string good = "Bearer " + make_credential(fleet, "me", 1min);
  const Answer<Caller> caller = check_credential(keys, good);
  ASSERT_TRUE(caller) << caller.error().message;
  EXPECT_EQ(caller->use, KeyUse::kFleet);
  EXPECT_EQ(caller->subject, "me");

  const std::string header = R"({"alg":"none","typ":"JWT","kid":")" + fleet.id + "\"}";
  std::string encoded = to_base64({reinterpret_cast<const uint8_t*>(header.data()), header.size()});
  std::erase(encoded, '=');
  const std::string claims = good.substr(good.find('.'), good.rfind('.') - good.find('.') + 1);
  const std::string unsigned_one = "Bearer " + encoded + claims;
  const std::string expired = "Bearer " + make_credential(fleet, "me", -1min);
  fleet.secret[0] ^= 1;
  for (const std::string& bad :
       {std::string(), good.substr(7), good.substr(0, good.rfind('.') + 1), good.substr(0, good.size() - 10),
        unsigned_one, expired, "Bearer " + make_credential(fleet, "me", 1min),
        "Bearer " + make_credential(keys.first(KeyUse::kToken), "me", 1min), std::string("Bearer a.b.c"),
        std::string("Bearer ..")}) {
    EXPECT_FALSE(check_credential(keys, bad)) << bad;
  }
}

TEST(Addresses, AreHostAndPortInEitherFamily) {
  EXPECT_EQ(to_string(*resolve_address("127.0.0.1:80")), "127.0.0.1:80");
  EXPECT_EQ(to_string(*resolve_address("[::1]:65535")), "[::1]:65535");
  EXPECT_TRUE(is_loopback(*resolve_address("localhost:0")));
  for (const char* bad : {"", "80", ":80", "::1:80", "host:", "host:65536", "host:-1", "http://host:80"}) {
    EXPECT_FALSE(split_host_port(bad)) << bad;
  }
}

}  // namespace
}  // namespace reckon::testing
