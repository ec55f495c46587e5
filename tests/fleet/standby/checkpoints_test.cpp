#include <gmock/gmock.h>

#include "authority/history/checkpoint.h"
#include "support/cluster/cluster.h"

namespace reckon::testing {
namespace {

constexpr auto kFirstZone = static_cast<uint64_t>(world_zone(0, 0));

/// A zone that has crashed together with its standby, with a player that had a score in the older of its two
/// checkpoints, and a higher one in the newer.
class StoredCheckpoints : public ::testing::Test {
 protected:
  StoredCheckpoints() {
    Cluster::Server& owner = *cluster_.owner_of(ZoneId{kFirstZone});
    const auto await_checkpoint = [&] {
      const uint64_t saved = owner.node->host().stats().checkpoints_saved;
      cluster_.run_until([&] { return owner.node->host().stats().checkpoints_saved > saved; });
    };
    await_checkpoint();
    for (const int32_t score : {1, 2}) {
      cluster_.in_zone_of(player_, [&](ZoneAccess& zone) {
        zone.edit<arena::Player>(player_.client.entity(), [&](auto& self) { self.score = score; });
      });
      await_checkpoint();
    }
    for (Cluster::Server& server : cluster_.servers) server.crash();
    cluster_.servers.back().start();
    cluster_.servers.front().start();
  }

  v1::StoredCheckpoint stored(uint32_t slot) {
    return tables::parse<v1::StoredCheckpoint>(
        cluster_.store().get_one(tables::checkpoint(kFirstZone, slot), cluster_.now()));
  }
  uint32_t newest_slot() { return stored(1).tick() > stored(0).tick() ? 1 : 0; }

  v1::StoredCheckpoint spoil(uint32_t slot, const std::function<void(std::string&)>& change) {
    v1::StoredCheckpoint checkpoint = stored(slot);
    change(*checkpoint.mutable_data());
    Transaction write;
    write.put(tables::checkpoint(kFirstZone, slot), checkpoint.SerializeAsString(), 1h);
    cluster_.store().commit(write, cluster_.now());
    return checkpoint;
  }

  void expect_refused(const std::function<void(std::string&)>& change, const std::string& cause) {
    const v1::StoredCheckpoint spoilt = spoil(newest_slot(), change);
    cluster_.run(5s);
    EXPECT_TRUE(cluster_.logged(fmt::format("checkpoint {}/{}: {}", spoilt.epoch(), spoilt.tick(), cause)));
    EXPECT_EQ(cluster_.store().get_one(tables::refused_checkpoint(kFirstZone, spoilt), cluster_.now()), spoilt.data());
    EXPECT_TRUE(player_.is_playing());
    EXPECT_EQ(cluster_.state_of(player_).score, 1);
  }

  Cluster cluster_{{}, 2};
  ClusterPlayer& player_ = cluster_.add();
};

TEST_F(StoredCheckpoints, TheNewestIsUsed) {
  cluster_.run(3s);
  EXPECT_EQ(cluster_.state_of(player_).score, 2);
}

TEST_F(StoredCheckpoints, ADamagedOneIsRefusedByNameAndKeptAndTheOneBeforeIsUsed) {
  expect_refused([](std::string& data) { data[data.size() / 2] ^= 1; }, "it is damaged");
}

TEST_F(StoredCheckpoints, SoIsOneThatIsCutShort) {
  expect_refused([](std::string& data) { data.resize(data.size() - 9); }, "it is damaged");
}

TEST_F(StoredCheckpoints, SoIsOneInAnUnknownFormat) {
  expect_refused([](std::string& data) { data[8] = 9; }, "it is in format 9, and this build reads format 1");
}

TEST_F(StoredCheckpoints, SoIsOneOfAnotherGame) {
  const auto rename = [](std::string& data) {
    v1::Checkpoint checkpoint = *open_checkpoint(data);
    checkpoint.set_game("ships");
    data = seal_checkpoint(checkpoint);
  };
  expect_refused(rename, "it is of another game, \"ships\"");
}

TEST_F(StoredCheckpoints, WithNoneToReadTheZoneStartsAfreshAndKeepsItsClients) {
  for (const uint32_t slot : {0, 1}) spoil(slot, [](std::string& data) { data = "junk"; });
  cluster_.run(3s);
  EXPECT_TRUE(player_.is_playing());
  EXPECT_EQ(cluster_.state_of(player_).score, 0);
}

}  // namespace
}  // namespace reckon::testing
