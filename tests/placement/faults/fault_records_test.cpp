#include "placement/faults/fault_records.h"

#include <gtest/gtest.h>

#include "placement/admin/fault_controls.h"
#include "placement/faults/fault_policy.h"
#include "support/granted.h"
#include "support/paper_fleet.h"

namespace reckon::testing {
namespace {

class FaultRecords : public ::testing::Test {
 protected:
  Store& store() { return fleet_.replica->store(); }
  void report(const std::string& player, const std::string& message = "oops", size_t recording_bytes = 0) {
    v1::FaultReport fault;
    fault.set_id(++last_id_);
    *fault.mutable_lease() = fleet_.replica->refresh(fleet_.now)->zones.at(0).lease;
    fault.set_kind(v1::FAULT_KIND_THROW);
    fault.set_player(player);
    fault.set_message(message);
    fault.set_recording(std::string(recording_bytes, 'x'));
    fleet_.now += 1ms;
    for (int twice = 0; twice < 2; ++twice) take_fault(*fleet_.replica, {}, fault, fleet_.now);
  }
  void save_a_checkpoint() {
    v1::StoredCheckpoint checkpoint;
    checkpoint.set_data("state");
    Transaction saving;
    saving.put(tables::checkpoint(0x400, 0), checkpoint.SerializeAsString(), 1h);
    store().commit(saving, fleet_.now);
  }

  PaperFleet fleet_;
  uint64_t last_id_ = 0;
};

TEST_F(FaultRecords, OfPlayersAreLimitedAndPushOutNoOther) {
  save_a_checkpoint();
  report("", "oops", 1000);
  for (int again = 0; again < 300; ++again) report("mallory", "oops", again < 290 ? 0 : 10 << 20);
  const std::vector<v1::Fault> faults = read_faults(store(), fleet_.now);
  EXPECT_LE(faults.size(), 201);
  EXPECT_TRUE(faults.front().has_state());
  EXPECT_EQ(store().count({tables::fault_recording("").table}, fleet_.now).front(), 1 + 6);
}

TEST_F(FaultRecords, OfOldStatesGiveUpTheirRecordingsForNewOnes) {
  for (int again = 0; again < 8; ++again) {
    fleet_.now += 11min;
    fleet_.run(3s);
    save_a_checkpoint();
    report("", "oops", 10 << 20);
  }
  const std::vector<v1::Fault> faults = read_faults(store(), fleet_.now);
  ASSERT_EQ(faults.size(), 8);
  EXPECT_TRUE(faults.front().has_state());
  EXPECT_EQ(faults.front().recording_bytes(), 0);
  EXPECT_EQ(faults.back().recording_bytes(), 10 << 20);
}

TEST_F(FaultRecords, HoldOnlyPrintableText) {
  report("mallory", "\x1b[2J\xff na\xc3\xafve");
  EXPECT_EQ(read_faults(store(), fleet_.now).at(0).message(), " [2J? na\xc3\xafve");
}

TEST_F(FaultRecords, WithNoRoomForAnotherStateTheCellIsHeldAndItsCheckpointStays) {
  Transaction filling;
  for (size_t number = 0; number < tables::kMaxSetAside; ++number)
    filling.put(tables::set_aside(std::to_string(number)), "", 1h);
  store().commit(filling, fleet_.now);
  save_a_checkpoint();
  report("");
  EXPECT_EQ(read_faults(store(), fleet_.now).at(0).outcome(), v1::FAULT_OUTCOME_HELD_CLOSED);
  v1::ResetZoneRequest request;
  request.set_zone("400");
  EXPECT_EQ(reset_zone(*fleet_.replica, request, "ops", fleet_.now).error().code, Refusal::Code::kFull);
  EXPECT_EQ(
      tables::parse<v1::StoredCheckpoint>(store().get_one(tables::checkpoint(0x400, 0), fleet_.now + 1000h)).data(),
      "state");
}

TEST_F(FaultRecords, KeepAStateUntilAnOperatorDeletesIt) {
  save_a_checkpoint();
  report("");
  const Time later = fleet_.now + 10'000h;
  v1::DeleteFaultRequest request;
  request.set_id(read_faults(store(), later).at(0).id());
  EXPECT_TRUE(store().get_one(tables::set_aside(request.id()), later));
  granted(delete_fault(*fleet_.replica, request, later));
  EXPECT_FALSE(store().get_one(tables::set_aside(request.id()), later));
  EXPECT_EQ(delete_fault(*fleet_.replica, request, later).error().code, Refusal::Code::kNotFound);
}

}  // namespace
}  // namespace reckon::testing
