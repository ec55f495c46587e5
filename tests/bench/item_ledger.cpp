#include "bench/item_ledger.h"

#include <fmt/ranges.h>

#include "outpost.pb.h"
#include "outpost/types.h"
#include "support/granted.h"
#include "support/programs/process.h"

namespace reckon::testing {
namespace {

constexpr int kStartingItems = 100;

}  // namespace

ItemLedger::ItemLedger(MatchmakerClient& backend, std::vector<std::string> players)
    : backend_(backend), players_(std::move(players)) {
  outpost::Bag bag;
  for (const char* item : outpost::kItemNames) (*bag.mutable_items())[item] = kStartingItems;
  v1::PutSaveRequest request;
  v1::SavePart& part = *request.add_parts();
  part.set_name("bag");
  part.set_value(bag.SerializeAsString());
  for (const std::string& player : players_) {
    request.set_player(player);
    granted(backend_.call<v1::PutSaveResponse>(request));
  }
}

ItemLedger::Items ItemLedger::saved_items() const {
  Items items;
  for (const std::string& player : players_) {
    v1::GetSaveRequest request;
    request.set_player(player);
    v1::Save save;
    if (!eventually([&] { return !(save = granted(backend_.call<v1::GetSaveResponse>(request)).save()).live(); }))
      throw std::runtime_error(player + " has left, and its character is still held");
    outpost::Bag bag;
    bag.ParseFromString(save.parts().at(0).value());
    for (const auto& [item, count] : bag.items()) items[item] += count;
    add_waiting_items(player, items);
  }
  return items;
}

// A gift that came back after its giver had left waits for the giver's next join.
void ItemLedger::add_waiting_items(const std::string& player, Items& items) const {
  v1::ExportPlayerRequest request;
  request.set_player(player);
  v1::ExportPlayerResponse piece;
  const auto refusal = backend_.watch(request, piece, std::atomic<bool>(), [&] {
    for (const v1::PlayerPost& post : piece.posts()) {
      if (outpost::Give gift; gift.ParseFromString(post.value())) ++items[gift.item()];
    }
    return true;
  });
  if (refusal) throw std::runtime_error("cannot export " + player + ": " + refusal->message);
}

bool ItemLedger::balances() const {
  Items saved;
  Items expected;
  std::map<std::string, int> topics;
  const auto agrees = [&] {
    // A refund may be written after the last save.
    saved = saved_items();
    topics.clear();
    for (const char* item : outpost::kItemNames) expected[item] = kStartingItems * std::ssize(players_);
    for (const v1::Event& event : follower_.events()) {
      outpost::Give what;
      if (event.kind() != v1::EVENT_KIND_EMITTED || !what.ParseFromString(event.value())) continue;
      ++topics[event.topic()];
      expected[what.item()] += static_cast<int>(event.topic() == "found") - static_cast<int>(event.topic() == "used");
    }
    return expected == saved;
  };
  const bool is_balanced = eventually(agrees);
  fmt::print("items: {}; the saves have {}, and should have {}\n", topics, saved, expected);
  return is_balanced && topics["given"] > 0;
}

}  // namespace reckon::testing
