// What a zone does when thousands cross its border at once, or are claimed from it. Each should grow linearly.
#include <benchmark/benchmark.h>

#include "authority/history/checkpoint.h"
#include "authority/world/formats.h"
#include "support/rig.h"

namespace reckon::testing {
namespace {

constexpr ZoneId kNeighbour = world_zone(0, 1);

/// The west zone of two, and what the east one says to it.
class Border {
 public:
  Border() {
    rig_.open_zone();
    rig_.hosted().save(SaveDepth::kCheckpoint, saved);
  }

  void write_player(v1::SavedEntity& entity, uint32_t number) const {
    entity.set_id(number);
    entity.set_term(number);
    write_words(rig_.model().player(), State::of(arena::Player{.position = {10, 10, 0}}), *entity.mutable_state());
    entity.mutable_player()->set_id(number);
  }

  v1::PeerMessage& add_message() {
    v1::PeerMessage& message = messages_.emplace_back();
    message.set_from_zone(static_cast<uint64_t>(kNeighbour));
    message.set_layout(layout_of(rig_.model().config().world));
    return message;
  }

  /// Times a zone that starts from `saved` as it reads the messages.
  void measure(benchmark::State& state) {
    while (state.KeepRunning()) {
      state.PauseTiming();
      rig_.open_zone(&saved, true);
      for (v1::PeerMessage message : messages_) rig_.hosted().borders().deliver(std::move(message));
      state.ResumeTiming();
      rig_.hosted().borders().read_messages(rig_.now());
    }
    state.counters["players"] = static_cast<double>(rig_.hosted().zone().players().size());
  }

  v1::Checkpoint saved;

 private:
  SeededEntropy entropy_{1};
  Rig rig_{small_arena({{"world.grid", std::array{2.0, 1.0}}, {"world.zone_capacity", 16384.0}, {"game.pickups", 0.0}}),
           clear_cipher(), entropy_};
  std::vector<v1::PeerMessage> messages_;
};

void take_parcels(benchmark::State& state) {
  Border border;
  for (uint32_t number = 1; number <= state.range(0); ++number) {
    v1::Parcel& parcel = *border.add_message().mutable_parcel();
    *parcel.mutable_formats() = border.saved.formats();
    border.write_player(*parcel.mutable_entity(), number);
  }
  border.measure(state);
}

void take_receipts(benchmark::State& state) {
  Border border;
  for (uint32_t number = 1; number <= state.range(0); ++number) {
    v1::SentEntity& sent = *border.saved.add_sent();
    border.write_player(*sent.mutable_entity(), number);
    sent.set_cell(1);
    sent.set_tick(border.saved.tick());
    v1::Receipt& receipt = *border.add_message().mutable_receipt();
    receipt.set_entity(number);
    receipt.set_term(number);
    receipt.set_checkpointed(true);
  }
  border.measure(state);
}

void lose_claims(benchmark::State& state) {
  Border border;
  v1::Claims& claims = *border.add_message().mutable_claims();
  for (uint32_t number = 1; number <= state.range(0); ++number) {
    border.write_player(*border.saved.add_entities(), number);
    v1::Claim& claim = *claims.add_claims();
    claim.set_player(number);
    claim.set_term(number + 1);
  }
  border.measure(state);
}

void at_three_sizes(benchmark::internal::Benchmark* each) {
  each->Arg(1000)->Arg(4000)->Arg(16000)->Iterations(1)->Unit(benchmark::kMillisecond);
}
BENCHMARK(take_parcels)->Apply(at_three_sizes);
BENCHMARK(take_receipts)->Apply(at_three_sizes);
BENCHMARK(lose_claims)->Apply(at_three_sizes);

}  // namespace
}  // namespace reckon::testing
