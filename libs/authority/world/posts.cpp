#include "authority/world/posts.h"

#include "reckon/rules.h"

namespace reckon {
namespace {

/// It is one of those that keep the order in which an entity sent them.
bool is_in_turn(const v1::HeldPost& post) { return post.from() != 0 && !post.is_returned(); }

/// If the addressee was its sender, that is gone too.
v1::HeldPost::Stage stage_on_return(const v1::HeldPost& post) {
  return post.from() == post.to() ? v1::HeldPost::STAGE_ARRIVED : v1::HeldPost::STAGE_UNSPECIFIED;
}

}  // namespace

PostAddress address_of(const v1::HeldPost& post) {
  if (post.has_origin()) return PostAddress{kFirstCellAddress + post.cell()};
  return PostAddress{post.is_returned() ? post.from() : post.to()};
}

void Posts::add(v1::HeldPost post, Tick now) {
  post.set_serial(next_serial(now));
  hold(std::move(post));
}

void Posts::hold(v1::HeldPost post) {
  const uint64_t serial = post.serial();
  if (post.value().size() > ZoneAccess::kMaxMessageBytes || held_.contains(serial)) return;
  last_serial_ = std::max(last_serial_, serial);
  file(held_.emplace(serial, std::move(post)).first->second, true);
}

void Posts::file(const v1::HeldPost& post, bool is_in) {
  const uint64_t serial = post.serial();
  const auto list = [&](auto& set, const auto& value) { is_in ? void(set.insert(value)) : void(set.erase(value)); };
  const auto list_under = [&](auto& map, const auto& key) {
    list(map[key], serial);
    if (map[key].empty()) map.erase(key);
  };
  if (changes_ != nullptr) changes_->note({Table::kPosts, serial});
  const bool is_timer = post.stage() == v1::HeldPost::STAGE_TIMER;
  Usage& used = usage_[static_cast<size_t>(is_timer                ? Sort::kTimer
                                           : post.has_recipients() ? Sort::kMessage
                                                                   : Sort::kPost)];
  used = is_in ? Usage{used.count + 1, used.bytes + post.value().size()}
               : Usage{used.count - 1, used.bytes - post.value().size()};
  if (is_timer) {
    list(timers_, std::pair(post.tick(), serial));
    if (!post.is_returned()) list_under(timers_for_, EntityId{post.to()});
    return;
  }
  if (post.stage() == v1::HeldPost::STAGE_OUTGOING) {
    list_under(outgoing_, address_of(post));
  } else if (post.stage() == v1::HeldPost::STAGE_PARKED) {
    list_under(parked_, std::pair(post.from(), post.to()));
  } else {
    list(ready_, serial);
  }
  if (post.recipients().has_player()) list_under(messages_for_, EntityId{post.to()});
  if (is_in_turn(post)) list_under(from_, EntityId{post.from()});
  if (post.first_serial() != 0) list(first_serials_, post.first_serial());
}

Posts::Serials Posts::take_due(Tick now) {
  while (!timers_.empty() && timers_.begin()->first <= now.count) {
    v1::HeldPost post = take(timers_.begin()->second);
    post.clear_tick();
    post.set_stage(post.is_returned() ? stage_on_return(post) : v1::HeldPost::STAGE_UNSPECIFIED);
    add(std::move(post), now);
  }
  return std::exchange(ready_, {});
}

v1::HeldPost Posts::take(uint64_t serial) {
  v1::HeldPost post = std::move(held_.extract(serial).mapped());
  file(post, false);
  return post;
}

void Posts::set_stage(uint64_t serial, v1::HeldPost::Stage stage) {
  v1::HeldPost& post = held_.at(serial);
  file(post, false);
  post.set_stage(stage);
  file(post, true);
}

void Posts::give_back(uint64_t serial, Tick now) {
  v1::HeldPost post = take(serial);
  if (post.has_recipients()) return;
  // One that has been returned already has nowhere left to go, and runs here.
  post.set_stage(post.is_returned() ? v1::HeldPost::STAGE_ARRIVED : stage_on_return(post));
  post.set_is_returned(true);
  post.clear_first_serial();
  add(std::move(post), now);
}

void Posts::orphan_timers(EntityId entity) {
  for (auto timers = timers_for_.find(entity); timers != timers_for_.end(); timers = timers_for_.find(entity)) {
    v1::HeldPost post = take(*timers->second.begin());
    post.set_is_returned(true);
    hold(std::move(post));
  }
}

void Posts::settle(const v1::PostOutcome& outcome, Tick now) {
  if (outcome.fate() == v1::PostOutcome::FATE_FREED) return unpark(outcome.through(), now);
  const auto queue = outgoing_.find(PostAddress{outcome.address()});
  if (queue == outgoing_.end()) return;
  for (const uint64_t serial : std::vector(queue->second.begin(), queue->second.upper_bound(outcome.through()))) {
    if (outcome.fate() == v1::PostOutcome::FATE_HERE) {
      set_stage(serial, v1::HeldPost::STAGE_ARRIVED);
    } else if (outcome.fate() == v1::PostOutcome::FATE_GONE) {
      give_back(serial, now);
    } else {
      take(serial);
    }
  }
}

bool Posts::must_park(const v1::HeldPost& post) const {
  return is_in_turn(post) && post.stage() == v1::HeldPost::STAGE_UNSPECIFIED && post.first_serial() == 0 &&
         (post.has_after() || parked_.contains({post.from(), post.to()}));
}

// They get new serials, since other senders' posts to that addressee have gone on meanwhile.
void Posts::unpark(uint64_t serial, Tick now) {
  if (!held_.contains(serial) || at(serial).stage() != v1::HeldPost::STAGE_PARKED) return;
  const std::pair pair(at(serial).from(), at(serial).to());
  for (const uint64_t later : Serials(ready_)) {
    if (std::pair(at(later).from(), at(later).to()) == pair && must_park(at(later)))
      set_stage(later, v1::HeldPost::STAGE_PARKED);
  }
  for (const uint64_t parked : Serials(parked_.at(pair))) {
    if (parked != serial && at(parked).has_after()) return;
    v1::HeldPost post = take(parked);
    post.clear_stage();
    post.clear_after();
    post.set_first_serial(parked);
    add(std::move(post), now);
  }
}

std::map<EntityId, uint64_t> Posts::waiting_from(EntityId sender) const {
  std::map<EntityId, uint64_t> last;
  const auto serials = from_.find(sender);
  if (serials == from_.end()) return last;
  for (const uint64_t serial : serials->second) {
    const v1::HeldPost& post = at(serial);
    uint64_t& latest = last[EntityId{post.to()}];
    latest = std::max(latest, post.first_serial() != 0 ? post.first_serial() : serial);
  }
  return last;
}

void Posts::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [serial, post] : held_) keys.push_back({Table::kPosts, serial});
}

void Posts::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (key.table == Table::kPosts && held_.contains(key.id)) *saved.add_posts() = at(key.id);
}

void Posts::restore(const v1::Checkpoint& saved) {
  last_serial_ = std::max(last_serial_, saved.last_post());
  for (const uint64_t serial : saved.outdated_posts()) {
    if (held_.contains(serial)) take(serial);
  }
  for (const v1::HeldPost& post : saved.posts()) hold(post);
}

}  // namespace reckon
