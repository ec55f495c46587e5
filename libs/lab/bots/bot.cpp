#include "lab/bots/bot.h"

namespace reckon {

Bot::Bot(Troupe& troupe, size_t number, Casting::Part part, uint64_t seed, Bytes token, DatagramSink& network, Time now)
    : troupe_(troupe),
      network_(network),
      number_(number),
      now_(now),
      next_update_(now),
      behaviour_(std::move(part.behaviour)),
      random_(seed),
      up_(troupe.link, random_.next()),
      down_(troupe.link, random_.next()),
      client_({troupe.game, troupe.cipher, *this, part.looks_around, &troupe.model,
               troupe.counts_bits ? &troupe.measurements.bits_down : nullptr},
              token, now) {
  client_.options = troupe.options;
}

void Bot::arrive(const Address& from, Bytes datagram, Time time) {
  if (client_.status() != Client::Status::kEnded) down_.put(from, datagram, time);
}

Time Bot::wake(Time now) {
  now_ = now;
  if (now >= next_update_) {
    down_.drain(now, [&](const Address& from, Bytes datagram, Time time) { receive(from, datagram, time); });
    client_.update(now);
    play();
    next_update_ = client_.status() == Client::Status::kEnded ? Time::max() : client_.next_update();
  }
  up_.drain(now, [&](const Address& to, Bytes datagram, Time) { network_.send(to, datagram); });
  return std::min(next_update_, up_.next_due());
}

void Bot::receive(const Address& from, Bytes datagram, Time time) {
  Measurements& measured = troupe_.measurements;
  ++measured.down_packets;
  measured.down_bytes += datagram.size();
  const Client::Arrival arrival = client_.receive(from, datagram, time);
  if (arrival.rtt) measured.rtt_ms.add(to_milliseconds(*arrival.rtt));
  if (!arrival.snapshot) return;
  note_gap(time);
  // The drawn time is farthest behind the newest snapshot at the moment that it arrives.
  if (!has_played_ || !troupe_.shares_zone_clock) return;
  const Time newest = client_.stage().model().rate().time_of(client_.newest_snapshot());
  measured.view_delay_ms.add(to_milliseconds(newest - client_.view_time(time)));
}

void Bot::play() {
  Measurements& measured = troupe_.measurements;
  const bool ticks = client_.tick_due();
  while (client_.tick_due()) client_.tick(behaviour_->think(*this));
  client_.flush();
  while (const std::optional<ClientEvent> event = client_.next_event()) {
    measured.commands_confirmed += event->type == ClientEvent::Type::kCommandConfirmed ? 1 : 0;
    measured.commands_taken_back += event->type == ClientEvent::Type::kCommandTakenBack ? 1 : 0;
    measured.zone_changes += event->crossed_border ? 1 : 0;
    measured.moves += event->type == ClientEvent::Type::kMoved && !event->crossed_border ? 1 : 0;
    measured.recoveries += event->type == ClientEvent::Type::kRecovered ? 1 : 0;
    if (event->type == ClientEvent::Type::kMessage && troupe_.on_message) troupe_.on_message(*this, event->message);
    const bool is_from_rules = event->type == ClientEvent::Type::kMessage || event->type == ClientEvent::Type::kEffect;
    if (is_from_rules && client_.status() == Client::Status::kPlaying)
      behaviour_->on_receive(*this, {event->message_type, event->message});
  }
  if (!ticks) return;

  has_played_ = true;
  const Corrections corrections = std::exchange(client_.corrections(), {});
  measured.corrections += corrections.count;
  measured.largest_correction_m = std::max<double>(measured.largest_correction_m, corrections.largest_m);
  measured.in_view.add(client_.players_in_view());
  const Time zone_now = troupe_.shares_zone_clock ? now_ : client_.zone_time(now_);
  measured.input_lead_ms.add(to_milliseconds(client_.input_time(now_) - zone_now));
  if (troupe_.on_ticked) troupe_.on_ticked(*this, std::exchange(packets_sent_, 0));
}

void Bot::send(const Address& to, Bytes datagram) {
  if (leaving_) {
    network_.send(to, datagram);
    return;
  }
  ++troupe_.measurements.up_packets;
  troupe_.measurements.up_bytes += datagram.size();
  packets_sent_ += client_.status() == Client::Status::kPlaying ? 1 : 0;
  up_.put(to, datagram, now_);
}

void Bot::note_gap(Time now) {
  Duration& longest = troupe_.measurements.longest_gap;
  if (last_snapshot_) longest = std::max(longest, now - *last_snapshot_);
  last_snapshot_ = std::max(now, last_snapshot_.value_or(now));
}

void Bot::start_measuring(Time now) {
  up_.start(now);
  down_.start(now);
  if (last_snapshot_) last_snapshot_ = now;
}

void Bot::stop_measuring(Time now) {
  down_.drain(now, [&](const Address& from, Bytes datagram, Time time) { receive(from, datagram, time); });
  if (!has_finished()) note_gap(now);
}

void Bot::leave() {
  leaving_ = true;
  client_.close();
}

RunResult summarise(int asked_for, std::span<const std::unique_ptr<Bot>> bots, const Bot::Troupe& troupe,
                    Duration duration) {
  RunResult result{.bots = asked_for, .duration = duration, .measured = troupe.measurements};
  for (const auto& bot : bots) {
    if (!bot || !bot->has_played()) continue;
    ++result.connected;
    if (bot->client().status() == Client::Status::kEnded)
      ++(bot->has_finished() ? result.finished : result.disconnects);
  }
  return result;
}

}  // namespace reckon
