// The text that people and browsers hand us. What is accepted is then put to use.
#include "auth/keys.h"
#include "fuzz/targets.h"
#include "lab/experiment.h"
#include "net/net_address.h"
#include "support/rig.h"
#include "websocket/upgrade.h"

namespace reckon::fuzz {
namespace {

void fuzz_tracks(Bytes input) {
  Result<Tracks> tracks = parse_tracks(text_of(input));
  if (!tracks) return;
  static const auto model = testing::small_arena();
  Experiment experiment(testing::arena_game(), testing::clear_cipher(),
                        {model, 1, Casting::following(std::move(*tracks))});
  experiment.admit_bots();
  experiment.measure(1s);
}

Seeds track_seeds() {
  return {"track,t_ms,x,y,yaw_deg,pitch_deg\n1,0,0,0,0,0\n2,0,5,5,90,-10\n1,200,1.5,0,10,0\n2,900,5,9,-90,10\n",
          "Title\r\n\r\n# "
          "note\r\n\"Y\";X;T_MS;Track;Pitch_deg;yaw_deg\r\n0,5;1;0;\"a;\"\"b\";0;0\r\n1;2;50;\"a;\"\"b\";0;0\r\n",
          "track\tt_ms\tx\ty\tyaw_deg\tpitch_deg\n1\t0\t1e3\t-2\t0\t0\n1\t1e2\t1001\t-2\t359\t89"};
}

// The first line is the flag, and the rest is whatever file it names.
void fuzz_link(Bytes input) {
  const std::string_view text = text_of(input);
  const size_t end = std::min(text.find('\n'), text.size());
  const Result<LinkConfig> link = LinkConfig::parse(
      text.substr(0, end), [&](const std::string&) -> Result<std::string> { return std::string(text.substr(end)); });
  if (!link) return;
  Pipe pipe(*link, 1);
  Time now = testing::Rig::kStart;
  pipe.start(now);
  for (int i = 0; i < 40; ++i, now += i * 7ms) {
    pipe.put({}, input, now);
    pipe.drain(now, [&](const Address&, Bytes, Time due) { assert(due <= now); });
  }
}

Seeds link_seeds() {
  return {"rtt=100ms,jitter=10ms,loss=5%,burst=100ms,duplicate=1%,reorder=1%", "rate=5kB/s,blackout=1s@0.5s",
          "file=a.csv,loss=1%\nt_ms,rtt_ms\n0,30\n100,45.5\n250,1200\n",
          "file=a\nRTT_ms;t_ms\r\n1,5;0\r\n;\r\n2;10\r\n"};
}

void fuzz_keys_and_upgrades(Bytes input) {
  if (const Result<KeyRing> keys = KeyRing::parse(text_of(input))) assert(KeyRing::parse(keys->to_text()));
  (void)split_host_port(text_of(input));
  Upgrade upgrade;
  for (Bytes piece : {input.first(input.size() / 2), input.subspan(input.size() / 2)}) {
    if (upgrade.read(piece) != Upgrade::Status::kIncomplete) break;
  }
}

Seeds key_and_upgrade_seeds() {
  SeededEntropy entropy(1);
  return {KeyRing::generate(entropy).to_text(), "[::1]:4000",
          "GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: keep-alive, Upgrade\r\n"
          "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"};
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"tracks", fuzz_tracks, track_seeds},
          {"links", fuzz_link, link_seeds},
          {"keys_and_upgrades", fuzz_keys_and_upgrades, key_and_upgrade_seeds}};
}

}  // namespace reckon::fuzz
