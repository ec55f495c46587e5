// Parts, typed messages, effects, view events and each sort of field, through the C API, on virtual time.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <list>

#include "bazaar.pb.h"
#include "bazaar/game.h"
#include "clients/c/c_player.h"
#include "cluster/shopper.h"

namespace reckon::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

using Items = std::vector<std::pair<uint64_t, std::string>>;

constexpr std::array kGreetings = {"Hello", "Здравствуй", "こんにちは", "مرحبا", "नमस्ते", "🧙‍♀️🗡️"};

Items first_items_of(const Shopper& owner) {
  Items items;
  for (uint64_t slot = 0; slot < 200; ++slot)
    items.emplace_back(uint64_t{owner.id()} << 32 | slot,
                       (slot % 2 == 0 ? "Épée " : "魔法の薬 ") + std::to_string(slot));
  return items;
}

Items bag_of(const Shopper& owner) {
  bazaar::Bag bag;
  EXPECT_TRUE(bag.ParseFromString(owner.part(owner.id(), "bag")));
  Items items;
  for (const bazaar::Item& item : bag.items()) items.emplace_back(item.id(), item.name());
  return items;
}

std::vector<std::string> lines_heard_by(const Shopper& listener, const Shopper& speaker) {
  std::vector<std::string> lines;
  for (const Shopper::Event& event : listener.events_of(RECKON_EVENT_MESSAGE)) {
    bazaar::Chat chat;
    EXPECT_EQ(event.message_type, number_of(reckon_find_message, "say"));
    EXPECT_TRUE(chat.ParseFromString(event.data));
    if (chat.speaker() == speaker.id()) lines.push_back(chat.text());
  }
  return lines;
}

std::string wish(uint32_t entity, uint64_t item = 0, uint32_t number = 0) {
  bazaar::Wish message;
  message.set_entity(entity);
  message.set_item(item);
  message.set_number(number);
  return message.SerializeAsString();
}

/// Two cells on two servers, with the border at x = 40. Ada and Bob stand near it.
class CBazaar : public ::testing::Test {
 protected:
  CBazaar() {
    cluster_.on_step = [this] {
      for (Shopper& shopper : shoppers_) shopper.frame();
    };
    join(ada_, 35);
    join(bob_, 37);
  }
  void TearDown() override { EXPECT_THAT(cluster_.complaints, IsEmpty()); }

  bool eventually(const std::function<bool()>& done) { return cluster_.run_until(done, 20s) < 20s; }

  void join(const Shopper& shopper, uint32_t metres) {
    EXPECT_TRUE(eventually([&] { return shopper.state().status == RECKON_STATUS_PLAYING; }));
    travel(shopper, metres);
  }

  void travel(const Shopper& shopper, uint32_t metres) {
    shopper.send("travel", wish(0, 0, metres));
    EXPECT_TRUE(eventually([&] { return shopper.state().zone_position[0] == static_cast<float>(metres); }));
  }

  Cluster cluster_{
      {{"world.size_m", std::array{80.0, 40.0}}, {"world.grid", std::array{2.0, 1.0}}, {"world.view_radius_m", 25.0}},
      2,
      1,
      5ms,
      bazaar::server_game()};
  std::list<Shopper> shoppers_;
  Shopper& ada_ = shoppers_.emplace_back(cluster_, "アダ");
  Shopper& bob_ = shoppers_.emplace_back(cluster_, "bob");
};

TEST_F(CBazaar, BagsAndChatLastThroughLossACrossingAndAMove) {
  Items adas = first_items_of(ada_);
  Items bobs = first_items_of(bob_);
  ASSERT_TRUE(eventually([&] { return bag_of(ada_) == adas && bag_of(bob_) == bobs; }));

  std::vector<std::string> said;
  const auto trade_until = [&](const std::function<bool()>& done) {
    for (; !done() && !adas.empty(); cluster_.run(100ms)) {
      bazaar::Chat chat;
      chat.set_text(said.emplace_back(fmt::format("{} {}", kGreetings[said.size() % kGreetings.size()], said.size())));
      ada_.send("say", chat.SerializeAsString());
      const auto item = adas.begin() + std::ssize(adas) / 2;
      ada_.send("give", wish(bob_.id(), item->first));
      bobs.push_back(*item);
      adas.erase(item);
    }
    return done();
  };

  const uint64_t first_zone = ada_.state().zone;
  reckon_set_input(ada_.client, c_field(RECKON_KIND_INPUT, "move_x"), 0.5);
  ASSERT_TRUE(trade_until([&] { return ada_.state().zone != first_zone; }));
  reckon_set_input(ada_.client, c_field(RECKON_KIND_INPUT, "move_x"), 0);

  const ZoneId zone{ada_.state().zone};
  const size_t moves = ada_.events_of(RECKON_EVENT_MOVED).size();
  Cluster::Server* const source = cluster_.owner_of(zone);
  source->node->terminate(20s);
  ASSERT_TRUE(trade_until([&] { return ada_.events_of(RECKON_EVENT_MOVED).size() > moves; }));
  EXPECT_NE(cluster_.owner_of(zone), source);
  ASSERT_TRUE(trade_until([&, count = said.size()] { return said.size() == count + kGreetings.size(); }));

  cluster_.run(3s);
  EXPECT_EQ(bag_of(ada_), adas);
  EXPECT_EQ(bag_of(bob_), bobs);
  EXPECT_EQ(lines_heard_by(ada_, ada_), said);
  EXPECT_EQ(lines_heard_by(bob_, ada_), said);
  reckon_link link{sizeof link};
  reckon_get_link(bob_.client, &link);
  EXPECT_GT(link.loss_up + link.loss_down, 0);
}

TEST_F(CBazaar, AViewerWhoComesLateSeesWhatAnEarlyOneDoesAndNeitherSeesTheBag) {
  ada_.send("set_badge", "Apprentie");
  for (int hit = 0; hit < bazaar::kFullHealth; ++hit) ada_.send("hit", wish(bob_.id()));
  ASSERT_TRUE(eventually([&] { return bob_.part(ada_.id(), "badge") == "Apprentie"; }));
  travel(ada_, 45);
  ada_.send("set_badge", "Apprentie 大魔法使い");
  cluster_.owner_of(ZoneId{ada_.state().zone})->node->terminate(20s);
  cluster_.run(3s);

  const Shopper& late = shoppers_.emplace_back(cluster_, "cat");
  join(late, 36);
  cluster_.run(2s);
  for (const Shopper* viewer : {&std::as_const(bob_), &late}) {
    EXPECT_EQ(viewer->part(ada_.id(), "badge"), "Apprentie 大魔法使い");
    EXPECT_EQ(viewer->part(ada_.id(), "bag"), "");
    bazaar::Scores scores;
    ASSERT_TRUE(scores.ParseFromString(viewer->part(viewer->sees("board").value_or(reckon_entity{}).id, "scores")));
    EXPECT_THAT(scores.kills(), ElementsAre(::testing::Pair("アダ", 1)));
  }
}

TEST_F(CBazaar, ReadsAReferenceAndNamesAnEnum) {
  const reckon_field target = c_field(RECKON_KIND_PLAYER, "target");
  const reckon_field stance = c_field(RECKON_KIND_PLAYER, "stance");
  // Its id has the top bit set, and is too large for a float.
  const auto board = static_cast<uint32_t>(singleton(bazaar::kBoard));
  ada_.send("point", wish(board, 0, 2));
  ASSERT_TRUE(eventually([&] { return bob_.read(ada_.id(), stance) == 2; }));
  EXPECT_EQ(bob_.read(ada_.id(), target), board);
  double own = 0;
  EXPECT_TRUE(eventually([&] { return reckon_read_self(ada_.client, target, &own) == RECKON_OK && own == board; }));

  const char* name = nullptr;
  ASSERT_EQ(reckon_get_enum_name(stance, 2, &name), RECKON_OK);
  EXPECT_STREQ(name, "prone");
  std::vector<std::pair<std::string, uint32_t>> listed;
  reckon_field_info info{sizeof info};
  for (uint32_t index = 0; reckon_get_field(index, &info, &name) == RECKON_OK; ++index) {
    if (info.type > RECKON_TYPE_ACTION) listed.emplace_back(name, info.type);
  }
  EXPECT_THAT(listed, ElementsAre(::testing::Pair("target", RECKON_TYPE_REFERENCE),
                                  ::testing::Pair("stance", RECKON_TYPE_ENUM)));
}

TEST_F(CBazaar, DrawsATopTurningAtItsAngularVelocity) {
  travel(ada_, 8);
  ASSERT_TRUE(eventually([&] { return ada_.sees("top").has_value(); }));
  cluster_.run(1s);
  const auto drawn = [&] { return std::bit_cast<Rotation>(ada_.sees("top").value_or(reckon_entity{}).rotation); };
  const Rotation before = drawn();
  cluster_.run(1s);
  // Of 95 degrees. The view's clock runs a little fast or slow while it adapts to the link.
  EXPECT_LT(drawn().degrees_to(before.spun({30, 0, 90}, 1)), 10);
  const reckon_entity top = ada_.sees("top").value_or(reckon_entity{});
  EXPECT_NEAR(ada_.read(top.id, c_field(top.kind, "rotation.w")).value_or(9), top.rotation[3], 1e-3);
  EXPECT_THAT(ada_.self().rotation, ElementsAre(0, 0, 0, 1));
}

TEST_F(CBazaar, ThoseInEarshotGetAnEffect) {
  const Shopper& far = shoppers_.emplace_back(cluster_, "cat");
  join(far, 5);
  for (int shout = 0; shout < 10; ++shout, cluster_.run(200ms)) ada_.send("shout", "Ἰώ!");
  const std::vector<Shopper::Event> effects = bob_.events_of(RECKON_EVENT_EFFECT);
  ASSERT_THAT(effects, ::testing::SizeIs(::testing::AllOf(::testing::Ge(1), ::testing::Le(10))));
  EXPECT_EQ(effects[0].message_type, number_of(reckon_find_message, "shout"));
  EXPECT_EQ(effects[0].data, "Ἰώ!");
  EXPECT_THAT(far.events_of(RECKON_EVENT_EFFECT), IsEmpty());
}

TEST_F(CBazaar, ViewEventsComeOnlyToThoseWhoAsk) {
  ada_.send("set_badge", "one");
  cluster_.run(2s);
  reckon_options options{sizeof options};
  reckon_get_options(bob_.client, &options);
  options.view_events = 1;
  ASSERT_EQ(reckon_set_options(bob_.client, &options), RECKON_OK);
  ada_.send("set_badge", "two");
  cluster_.run(2s);
  travel(ada_, 5);
  cluster_.run(2s);

  std::vector<std::pair<uint32_t, uint32_t>> about_ada;
  for (const Shopper::Event& event : bob_.events) {
    if (event.entity == ada_.id()) about_ada.emplace_back(event.type, event.part);
  }
  using ::testing::Pair;
  const auto badge = Pair(RECKON_EVENT_PART_CHANGED, number_of(reckon_find_part, "badge"));
  EXPECT_THAT(about_ada, ElementsAre(Pair(RECKON_EVENT_ENTERED, 0), badge, badge, Pair(RECKON_EVENT_LEFT, 0)));
  EXPECT_THAT(bob_.events_of(RECKON_EVENT_ENTERED),
              ::testing::Contains(::testing::Field(&reckon_event::kind, number_of(reckon_find_kind, "beacon"))));
  EXPECT_THAT(ada_.events, IsEmpty());
}

TEST_F(CBazaar, TheStructsOfTheFirstReleaseAreNotOverrun) {
  reckon_entity self{.size = offsetof(reckon_entity, rotation), .rotation = {7, 7, 7, 7}};
  ASSERT_EQ(reckon_get_self(ada_.client, &self), RECKON_OK);
  EXPECT_THAT(self.rotation, ::testing::Each(7));

  reckon_options options{.size = offsetof(reckon_options, view_events), .view_events = 1};
  ASSERT_EQ(reckon_get_options(ada_.client, &options), RECKON_OK);
  ASSERT_EQ(reckon_set_options(ada_.client, &options), RECKON_OK);
  EXPECT_EQ(options.view_events, 1);
  options.size = sizeof options;
  reckon_get_options(ada_.client, &options);
  EXPECT_EQ(options.view_events, 0);
}

TEST(CBazaarNames, AreRefusedUnlessClientsMayKnowThem) {
  uint32_t number = 0;
  for (const auto find : {reckon_find_part, reckon_find_message}) {
    EXPECT_EQ(find("purse", &number), RECKON_ERROR_NOT_FOUND);
    EXPECT_EQ(find(nullptr, &number), RECKON_ERROR_ARGUMENT);
    EXPECT_EQ(find("bag", nullptr), RECKON_ERROR_ARGUMENT);
  }
  EXPECT_EQ(reckon_find_part("receipts", &number), RECKON_ERROR_NOT_FOUND) << "only the zone knows it";

  const char* name = nullptr;
  const reckon_field stance = c_field(RECKON_KIND_PLAYER, "stance");
  EXPECT_EQ(reckon_get_enum_name(stance, 3, &name), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_get_enum_name(c_field(RECKON_KIND_PLAYER, "health"), 0, &name), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_get_enum_name(0, 0, &name), RECKON_ERROR_NOT_FOUND);
  EXPECT_EQ(reckon_get_enum_name(stance, 0, nullptr), RECKON_ERROR_ARGUMENT);
}

TEST_F(CBazaar, BadArgumentsAreRefusedAndPlayGoesOn) {
  const uint32_t bag = number_of(reckon_find_part, "bag");
  const uint32_t say = number_of(reckon_find_message, "say");
  const reckon_client connecting = shoppers_.emplace_back(cluster_, "cat").client;
  const uint8_t* data = nullptr;
  uint32_t size = 1;
  EXPECT_EQ(reckon_read_part(0, ada_.id(), bag, &data, &size), RECKON_ERROR_HANDLE);
  EXPECT_EQ(reckon_read_part(connecting, ada_.id(), bag, &data, &size), RECKON_ERROR_NOT_PLAYING);
  EXPECT_EQ(reckon_read_part(ada_.client, ada_.id(), bag, nullptr, &size), RECKON_ERROR_ARGUMENT);
  EXPECT_EQ(reckon_read_part(ada_.client, ada_.id(), bag, &data, nullptr), RECKON_ERROR_ARGUMENT);
  for (const uint32_t part : {0U, static_cast<uint32_t>(bazaar::kReceipts), 99U, 256 + bag})
    EXPECT_EQ(reckon_read_part(ada_.client, ada_.id(), part, &data, &size), RECKON_ERROR_NOT_FOUND) << part;
  EXPECT_EQ(reckon_read_part(ada_.client, 0xDEAD, bag, &data, &size), RECKON_OK);
  EXPECT_EQ(size, 0);

  const std::vector<uint8_t> large(16 * 1024 + 1);
  EXPECT_EQ(reckon_send_typed_message(0, say, "", 0), RECKON_ERROR_HANDLE);
  EXPECT_EQ(reckon_send_typed_message(connecting, say, "", 0), RECKON_ERROR_NOT_PLAYING);
  EXPECT_EQ(reckon_send_typed_message(ada_.client, say, nullptr, 1), RECKON_ERROR_ARGUMENT);
  EXPECT_EQ(reckon_send_typed_message(ada_.client, 65536 + say, "", 0), RECKON_ERROR_ARGUMENT);
  EXPECT_EQ(reckon_send_typed_message(ada_.client, say, large.data(), large.size()), RECKON_ERROR_ARGUMENT);

  EXPECT_EQ(reckon_send_typed_message(ada_.client, say, nullptr, 0), RECKON_OK);
  EXPECT_TRUE(eventually([&] { return lines_heard_by(bob_, ada_) == std::vector<std::string>{""}; }));

  const auto send_largest = [&] { return reckon_send_typed_message(ada_.client, 999, large.data(), large.size() - 1); };
  EXPECT_EQ(send_largest(), RECKON_OK);
  send_largest();
  EXPECT_EQ(send_largest(), RECKON_ERROR_FULL);
}

}  // namespace
}  // namespace reckon::testing
