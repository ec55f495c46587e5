#include "authority/world/posts.h"

#include "reckon/rules.h"

namespace reckon {
namespace {

bool is_whisper(const v1::HeldPost& post) { return post.recipients().has_player(); }

}  // namespace

PostAddress address_of(const v1::HeldPost& post) {
  if (post.has_origin()) return PostAddress{kFirstCellAddress + post.cell()};
  return PostAddress{post.is_returned() ? post.from() : post.to()};
}

void Posts::add(v1::HeldPost post, Tick now) {
  post.set_serial(next_serial(now));
  hold(std::move(post));
}

// What comes from a checkpoint or a peer may be unsound.
void Posts::hold(v1::HeldPost post) {
  if (post.value().size() > ZoneAccess::kMaxMessageBytes || holds(post.serial())) return;
  bytes_ += post.value().size();
  if (is_whisper(post)) messages_for_.insert(EntityId{post.to()});
  const uint64_t serial = post.serial();
  file(held_.emplace(serial, std::move(post)).first->second);
}

void Posts::file(const v1::HeldPost& post) {
  if (changes_ != nullptr) changes_->note({Table::kPosts, post.serial()});
  if (post.stage() == v1::HeldPost::STAGE_TIMER) {
    timers_.emplace(post.tick(), post.serial());
    timer_bytes_ += post.value().size();
  } else if (post.stage() == v1::HeldPost::STAGE_OUTGOING) {
    outgoing_[address_of(post)].insert(post.serial());
  } else {
    ready_.insert(post.serial());
  }
}

void Posts::unfile(const v1::HeldPost& post) {
  if (changes_ != nullptr) changes_->note({Table::kPosts, post.serial()});
  if (post.stage() == v1::HeldPost::STAGE_TIMER) {
    timers_.erase({post.tick(), post.serial()});
    timer_bytes_ -= post.value().size();
  } else if (post.stage() == v1::HeldPost::STAGE_OUTGOING) {
    const auto queue = outgoing_.find(address_of(post));
    queue->second.erase(post.serial());
    if (queue->second.empty()) outgoing_.erase(queue);
  } else {
    ready_.erase(post.serial());
  }
}

std::set<uint64_t> Posts::take_due(Tick now) {
  while (!timers_.empty() && timers_.begin()->first <= now.count) {
    v1::HeldPost post = take(timers_.begin()->second);
    post.clear_stage();
    post.clear_tick();
    add(std::move(post), now);
  }
  return std::exchange(ready_, {});
}

v1::HeldPost Posts::take(uint64_t serial) {
  v1::HeldPost post = std::move(held_.extract(serial).mapped());
  unfile(post);
  bytes_ -= post.value().size();
  if (is_whisper(post)) messages_for_.erase(messages_for_.find(EntityId{post.to()}));
  return post;
}

void Posts::set_stage(uint64_t serial, v1::HeldPost::Stage stage) {
  v1::HeldPost& post = held_.at(serial);
  unfile(post);
  post.set_stage(stage);
  file(post);
}

void Posts::give_back(uint64_t serial, Tick now) {
  v1::HeldPost post = take(serial);
  if (post.has_recipients()) return;
  // One that has been returned already has nowhere left to go, and runs here.
  post.set_stage(post.is_returned() ? v1::HeldPost::STAGE_ARRIVED : v1::HeldPost::STAGE_UNSPECIFIED);
  post.set_is_returned(true);
  post.clear_after();
  add(std::move(post), now);
}

void Posts::settle(const v1::PostOutcome& outcome, Tick now) {
  const auto queue = outgoing_.find(PostAddress{outcome.address()});
  if (queue == outgoing_.end()) return;
  for (const uint64_t serial : std::vector(queue->second.begin(), queue->second.upper_bound(outcome.through()))) {
    if (outcome.fate() == v1::PostOutcome::FATE_FREED) {
      held_.at(serial).clear_after();
      set_stage(serial, v1::HeldPost::STAGE_OUTGOING);
    } else if (outcome.fate() == v1::PostOutcome::FATE_HERE) {
      set_stage(serial, v1::HeldPost::STAGE_ARRIVED);
    } else if (outcome.fate() == v1::PostOutcome::FATE_GONE) {
      give_back(serial, now);
    } else {
      take(serial);
    }
  }
}

std::map<EntityId, uint64_t> Posts::waiting_from(EntityId sender) const {
  std::map<EntityId, uint64_t> last;
  const auto look_at = [&](const std::set<uint64_t>& serials) {
    for (const uint64_t serial : serials) {
      const v1::HeldPost& post = at(serial);
      if (EntityId{post.from()} == sender && !post.is_returned())
        last[EntityId{post.to()}] = std::max(last[EntityId{post.to()}], serial);
    }
  };
  look_at(ready_);
  for (const auto& [address, serials] : outgoing_) look_at(serials);
  return last;
}

void Posts::list_rows(std::vector<RowKey>& keys) const {
  for (const auto& [serial, post] : held_) keys.push_back({Table::kPosts, serial});
}

void Posts::write_row(RowKey key, v1::Checkpoint& saved) const {
  if (key.table == Table::kPosts && holds(key.id)) *saved.add_posts() = at(key.id);
}

void Posts::restore(const v1::Checkpoint& saved) {
  *this = Posts(changes_);
  last_serial_ = saved.last_post();
  for (const v1::HeldPost& post : saved.posts()) {
    last_serial_ = std::max(last_serial_, post.serial());
    hold(post);
  }
}

}  // namespace reckon
