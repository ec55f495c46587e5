#include "placement/matches/matching.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

namespace reckon {
namespace {

/// How many neighbours in skill a party considers, at least. The bound keeps a pass linear when little fits.
constexpr size_t kNeighbours = 64;
constexpr int kMaxBalancingRounds = 16;

/// A party, as this pass sees it.
struct Entrant {
  size_t party = 0;
  int size = 0;
  double skill = 0;
  double window = 0;
  Duration waited{};
  bool placed = false;
};
using Lineup = std::vector<std::vector<Entrant*>>;

/// The skills in a match so far, and the narrowest window among them.
struct SkillRange {
  double low = 0;
  double high = 0;
  double window = 0;

  bool admit(const Entrant& entrant) {
    const SkillRange with{std::min(low, entrant.skill), std::max(high, entrant.skill),
                          std::min(window, entrant.window)};
    if (with.high - with.low > with.window) return false;
    *this = with;
    return true;
  }
};

/// Moves parties that add up to exactly `seats` from `pool` to `team`, reaching as little into the pool as it can.
/// Sets `shut_out` if it passes over a party for its skill alone.
bool fill_team(std::vector<Entrant*>& team, int seats, std::vector<Entrant*>& pool, SkillRange& range, bool& shut_out) {
  // Subset sum: bit n of `sums` says that n can be made, and `last[n]` is the party that first made it.
  std::array<size_t, 64> last{};
  uint64_t sums = 1;
  SkillRange tried = range;
  const uint64_t useful = (uint64_t{2} << seats) - 1;
  for (size_t i = 0; i < pool.size() && (sums >> seats & 1) == 0; ++i) {
    uint64_t made = pool[i] == nullptr ? 0 : sums << pool[i]->size & ~sums & useful;
    if (made == 0) continue;
    if (!tried.admit(*pool[i])) {
      shut_out = true;
      continue;
    }
    for (sums |= made; made != 0; made &= made - 1) last[std::countr_zero(made)] = i;
  }
  if ((sums >> seats & 1) == 0) return false;
  while (seats > 0) {
    team.push_back(std::exchange(pool[last[seats]], nullptr));
    range.admit(*team.back());
    seats -= team.back()->size;
  }
  return true;
}

std::optional<Lineup> line_up(Entrant& first, std::vector<Entrant*> pool, int teams, int team_size, bool& shut_out) {
  SkillRange range{first.skill, first.skill, first.window};
  Lineup lineup = {{&first}};
  if (!fill_team(lineup[0], team_size - first.size, pool, range, shut_out)) return std::nullopt;
  while (std::ssize(lineup) < teams) {
    if (!fill_team(lineup.emplace_back(), team_size, pool, range, shut_out)) return std::nullopt;
  }
  return lineup;
}

double strength_of(const std::vector<Entrant*>& team) {
  return std::accumulate(team.begin(), team.end(), 0.0,
                         [](double sum, const Entrant* entrant) { return sum + entrant->skill * entrant->size; });
}

/// Makes the swap of two parties of one size that best evens out two teams. False if none helps.
bool even_out(std::vector<Entrant*>& ours, std::vector<Entrant*>& theirs) {
  const double lead = strength_of(ours) - strength_of(theirs);
  double least = std::abs(lead) - 1e-6;
  std::pair<Entrant**, Entrant**> best{};
  for (Entrant*& one : ours) {
    for (Entrant*& other : theirs) {
      const double after = std::abs(lead - 2 * one->size * (one->skill - other->skill));
      if (one->size != other->size || after >= least) continue;
      least = after;
      best = {&one, &other};
    }
  }
  if (best.first != nullptr) std::swap(*best.first, *best.second);
  return best.first != nullptr;
}

void balance(Lineup& lineup) {
  bool changed = true;
  for (int round = 0; changed && round < kMaxBalancingRounds; ++round) {
    changed = false;
    for (size_t a = 0; a < lineup.size(); ++a) {
      for (size_t b = 0; b < a; ++b) changed |= even_out(lineup[a], lineup[b]);
    }
  }
}

class MatchingPass {
 public:
  MatchingPass(const QueueRules& rules, std::span<const Party> parties, const std::vector<bool>& has_room)
      : rules_(rules), parties_(parties), has_room_(has_room), waiting_(has_room.size()) {
    for (size_t i = 0; i < parties.size(); ++i) {
      const Party& party = parties[i];
      if (party.size > rules.team_size) continue;
      entrants_.push_back({i, party.size, party.skill, rules.skill_window.after(party.waited), party.waited});
    }
    std::ranges::sort(entrants_, {},
                      [](const Entrant& each) { return std::tuple(each.skill, -each.waited, each.party); });
    for (Entrant& entrant : entrants_) {
      for (const size_t region : regions_for(entrant)) waiting_[region].insert(waiting_[region].end(), &entrant);
    }
  }

  void fill(size_t number, Vacancy vacancy, Matching& matching) {
    const auto above = std::ranges::lower_bound(entrants_, vacancy.skill, {}, &Entrant::skill);
    std::vector<Entrant*> pool =
        neighbours(vacancy.region, std::to_address(above), vacancy.skill, rules_.skill_window.most);
    std::ranges::stable_sort(pool, std::greater(), &Entrant::waited);
    for (Entrant* entrant : pool) {
      const auto emptiest = std::ranges::max_element(vacancy.free_seats);
      if (entrant->size > *emptiest || std::abs(entrant->skill - vacancy.skill) > entrant->window) continue;
      if (std::ranges::count(parties_[entrant->party].avoids, number) > 0) continue;
      *emptiest -= entrant->size;
      matching.backfills.push_back(
          {number, entrant->party, static_cast<size_t>(emptiest - vacancy.free_seats.begin())});
      place(*entrant);
    }
  }

  void make_matches(Matching& matching) {
    std::vector<Entrant*> by_wait(entrants_.size());
    std::iota(by_wait.begin(), by_wait.end(), entrants_.data());
    std::ranges::stable_sort(by_wait, std::greater(), &Entrant::waited);
    for (Entrant* first : by_wait) {
      if (first->placed) continue;
      const std::vector<size_t> regions = regions_for(*first);
      const int smallest =
          std::max(first->size, first->waited >= rules_.full_wait ? rules_.min_team_size : rules_.team_size);
      for (int size = rules_.team_size; size >= smallest && !first->placed; --size) {
        for (auto region = regions.begin(); region != regions.end() && !first->placed; ++region) {
          if (has_room_[*region]) try_match(*first, *region, size, matching);
        }
      }
    }
  }

 private:
  /// Those within its limit, the nearest first.
  [[nodiscard]] std::vector<size_t> regions_for(const Entrant& entrant) const {
    const std::vector<float>& latency = parties_[entrant.party].latency_ms;
    const double limit = rules_.latency_ms.after(entrant.waited);
    std::vector<size_t> regions;
    for (size_t region = 0; region < waiting_.size(); ++region) {
      if (latency[region] <= limit) regions.push_back(region);
    }
    std::ranges::sort(regions, {}, [&](size_t region) { return std::pair(latency[region], region); });
    return regions;
  }

  /// Those waiting on either side of `from`, the nearest to `skill` first.
  [[nodiscard]] std::vector<Entrant*> neighbours(size_t region, Entrant* from, double skill, double reach) const {
    constexpr double kNone = std::numeric_limits<double>::infinity();
    const std::set<Entrant*>& waiting = waiting_[region];
    const size_t most = std::max<size_t>(kNeighbours, 4 * rules_.seats());
    std::vector<Entrant*> pool;
    pool.reserve(most);
    auto up = waiting.lower_bound(from);
    auto down = std::reverse_iterator(up);
    while (pool.size() < most) {
      const double above = up == waiting.end() ? kNone : (*up)->skill - skill;
      const double below = down == waiting.rend() ? kNone : skill - (*down)->skill;
      if (std::min(above, below) > reach) break;
      pool.push_back(above <= below ? *up++ : *down++);
    }
    return pool;
  }

  void try_match(Entrant& first, size_t region, int team_size, Matching& matching) {
    std::vector<Entrant*> pool = neighbours(region, &first, first.skill, first.window);
    std::erase_if(pool, [&](const Entrant* other) {
      return other == &first || std::abs(other->skill - first.skill) > other->window;
    });
    int players = first.size;
    for (const Entrant* other : pool) players += other->size;
    if (players < rules_.teams * team_size) return;

    bool shut_out = false;
    std::optional<Lineup> lineup = line_up(first, pool, rules_.teams, team_size, shut_out);
    if (!lineup && shut_out) {
      // A newcomer's narrow window may have shut out those who have waited.
      std::ranges::sort(pool, {}, [](const Entrant* other) { return std::pair(-other->waited, other->party); });
      lineup = line_up(first, pool, rules_.teams, team_size, shut_out);
    }
    if (!lineup) return;
    if (team_size > 1) balance(*lineup);
    Matching::Match& match = matching.matches.emplace_back(Matching::Match{region});
    for (const std::vector<Entrant*>& members : *lineup) {
      Matching::Team& team = match.teams.emplace_back();
      for (Entrant* member : members) {
        team.push_back(member->party);
        place(*member);
      }
    }
  }

  void place(Entrant& entrant) {
    entrant.placed = true;
    for (std::set<Entrant*>& waiting : waiting_) waiting.erase(&entrant);
  }

  const QueueRules& rules_;
  std::span<const Party> parties_;
  const std::vector<bool>& has_room_;
  /// By skill, so that their addresses are too.
  std::vector<Entrant> entrants_;
  /// By region: those not yet placed that may play there.
  std::vector<std::set<Entrant*>> waiting_;
};

}  // namespace

Matching match_parties(const QueueRules& rules, std::span<const Party> parties, const std::vector<bool>& has_room,
                       std::span<const Vacancy> vacancies) {
  MatchingPass pass(rules, parties, has_room);
  Matching matching;
  for (size_t i = 0; i < vacancies.size(); ++i) pass.fill(i, vacancies[i], matching);
  pass.make_matches(matching);
  return matching;
}

}  // namespace reckon
