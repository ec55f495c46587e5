#include <gtest/gtest.h>

#include "placement/matches/ticket_races.h"
#include "placement/store/memory_store.h"
#include "placement/store/store_contract.h"

namespace reckon::testing::store_contract {
namespace {

StoreKind in_memory() {
  return {"memory", [](std::shared_ptr<void>&) { return std::make_unique<MemoryStore>(); }};
}

using ticket_races::TicketRaces;

INSTANTIATE_TEST_SUITE_P(, StoreContract, ::testing::Values(in_memory()), name_of_kind);
INSTANTIATE_TEST_SUITE_P(MatchmakingFaults, TicketRaces, ::testing::Values(in_memory()), name_of_kind);

}  // namespace
}  // namespace reckon::testing::store_contract
