#include "support/market.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bazaar.pb.h"
#include "support/scene.h"

namespace reckon::testing {

Market::Market(const Cipher& cipher, std::string_view link_text, int slots)
    : troupe_{bazaar::definition(), cipher, link(link_text)}, slots_(slots) {}

Bot& Market::add(Bytes token, DatagramSink& network, uint64_t seed, Time now) {
  auto trader = std::make_unique<bazaar::Trader>();
  traders_.emplace_back(trader.get())->is_trading = false;
  return *bots.emplace_back(
      std::make_unique<Bot>(troupe_, bots.size(), Casting::Part{std::move(trader), true}, seed, token, network, now));
}

void Market::set_open(bool is_open) {
  for (bazaar::Trader* trader : traders_) trader->is_trading = is_open;
}

bool Market::is_ready() const {
  return std::ranges::all_of(bots, [](const auto& bot) {
    return bot->has_played() && !bot->client().part(bot->client().entity(), bazaar::kBag).empty();
  });
}

int Market::total(int32_t bazaar::Player::* counter) const {
  int sum = 0;
  for (const auto& bot : bots)
    sum += bot->client().prediction().confirmed_state().template as<bazaar::Player>().*counter;
  return sum;
}

std::vector<std::string> Market::audit() const {
  for (const auto& bot : bots) {
    if (bot->client().status() != Client::Status::kPlaying) return {"a trader ended: " + bot->client().end_reason()};
  }
  std::vector<std::string> faults;
  audit_items(faults);
  audit_kills(faults);
  audit_chat(faults);
  return faults;
}

void Market::audit_items(std::vector<std::string>& faults) const {
  std::map<uint64_t, int> copies;
  for (const auto& bot : bots) {
    const EntityId id = bot->client().entity();
    for (int slot = 0; slot < slots_; ++slot) copies[static_cast<uint64_t>(id) << 32 | slot] += 0;
    const bazaar::Bag bag = Message{{}, bot->client().part(id, bazaar::kBag)}.as<bazaar::Bag>().value();
    for (const bazaar::Item& item : bag.items()) ++copies[item.id()];
  }
  for (const auto& [item, count] : copies) {
    if (count != 1) faults.push_back(fmt::format("there are {} of item {:x}", count, item));
  }
  const int drops = total(&bazaar::Player::drops);
  if (const int loots = total(&bazaar::Player::loots); loots != drops)
    faults.push_back(fmt::format("loot was dropped {} times, and taken {} times", drops, loots));
  if (total(&bazaar::Player::disorders) > 0) faults.emplace_back("a gift overtook another");
}

void Market::audit_kills(std::vector<std::string>& faults) const {
  const int deaths = total(&bazaar::Player::deaths);
  if (const int kills = total(&bazaar::Player::kills); kills != deaths)
    faults.push_back(fmt::format("{} deaths had {} killers", deaths, kills));
  for (const auto& bot : bots) {
    const Bytes bytes = bot->client().part(singleton(bazaar::kBoard), bazaar::kScores);
    const bazaar::Scores scores = Message{{}, bytes}.as<bazaar::Scores>().value();
    int shown = 0;
    for (const auto& [name, kills] : scores.kills()) shown += static_cast<int>(kills);
    if (shown != deaths) faults.push_back(fmt::format("a board shows {} of {} kills", shown, deaths));
  }
}

void Market::audit_chat(std::vector<std::string>& faults) const {
  for (size_t speaker = 0; speaker < bots.size(); ++speaker) {
    std::multiset<std::string> said;
    for (int line = 1; line <= traders_[speaker]->lines_said; ++line) said.insert(std::to_string(line));
    for (bazaar::Trader* listener : traders_) {
      const std::multiset<std::string>& heard = listener->lines_heard[bots[speaker]->client().entity()];
      if (heard != said) faults.push_back(fmt::format("{} lines were said, and {} heard", said.size(), heard.size()));
    }
  }
}

}  // namespace reckon::testing
