#include <gmock/gmock.h>

#include "auth/credentials.h"
#include "auth/keys.h"
#include "os/base64.h"
#include "os/failure.h"
#include "os/system.h"
#include "services/saved_files.h"

namespace reckon::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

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

TEST(Keys, ARoleGetsOnlyTheKeysThatItNeeds) {
  const KeyRing root = KeyRing::generate(system_entropy());
  const KeyRing zone = root.for_role("zone");
  EXPECT_EQ(zone.keys().size(), 2);
  EXPECT_EQ(zone.first(KeyUse::kToken).secret, root.first(KeyUse::kToken).secret);
  EXPECT_THAT([&] { (void)zone.for_role("admin"); }, ThrowsMessage<UsageError>(HasSubstr("no admin key")));
}

TEST(Rotation, EachStepAcceptsWhatTheStepsBesideItSign) {
  std::vector<KeyRing> files = {KeyRing::generate(system_entropy())};
  for (const char* step : {"add", "promote", "retire"}) files.push_back(files.back().rotated(step, system_entropy()));
  const auto accepts = [&](size_t checker, size_t signer) {
    const std::string token = make_credential(files[signer].for_role("admin").first(KeyUse::kAdmin), "me", 1min);
    return static_cast<bool>(check_credential(files[checker].for_role("matchmaker"), "Bearer " + token));
  };
  for (size_t step = 1; step < files.size(); ++step)
    EXPECT_TRUE(accepts(step, step - 1) && accepts(step - 1, step)) << step;
  EXPECT_FALSE(accepts(3, 0));
  EXPECT_THROW((void)files[0].rotated("retire", system_entropy()), UsageError);
}

}  // namespace
}  // namespace reckon::testing
