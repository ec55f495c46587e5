#include "swarm/joiner.h"

#include "os/system.h"

namespace reckon {
namespace {

constexpr int kThreads = 2;
/// How long a matchmaker that is starting or restarting is waited for.
constexpr Duration kPatience = 10s;

}  // namespace

Joiner::Joiner(MatchmakerClient::Target target, size_t bots, Duration ramp, const std::string& name_prefix)
    : client_(std::move(target)),
      bots_(bots),
      ramp_(ramp),
      started_(system_clock().now()),
      name_prefix_(name_prefix.empty() ? "bot-" + random_hex(6) + "-" : name_prefix) {
  for (int i = 0; i < kThreads; ++i) threads_.emplace_back([this] { run(); });
}

Joiner::~Joiner() {
  stopping_ = true;
  for (std::thread& thread : threads_) thread.join();
}

std::vector<Joiner::Joined> Joiner::take() {
  return joined_.with([](std::vector<Joined>& joined) { return std::exchange(joined, {}); });
}

void Joiner::run() {
  for (size_t bot = 0; (bot = next_bot_++) < bots_;) {
    const std::optional<Refusal> hopeless = hopeless_.copy();
    const Time due = started_ + ramp_ / static_cast<int64_t>(bots_) * static_cast<int64_t>(bot);
    if (!hopeless && sleep_unless(stopping_, due - system_clock().now())) return;
    Joined outcome{bot, hopeless ? *hopeless : join(bot)};
    joined_.with([&](std::vector<Joined>& joined) { joined.push_back(std::move(outcome)); });
  }
}

Answer<v1::JoinResponse> Joiner::join(size_t bot) {
  v1::JoinRequest request;
  request.set_player(name_prefix_ + std::to_string(bot));
  const Time gives_up = system_clock().now() + kPatience;
  while (true) {
    Answer<v1::JoinResponse> answer = client_.join(request);
    if (answer || answer.error().code == Refusal::Code::kFull) return answer;
    const Refusal::Code code = answer.error().code;
    const bool may_pass =
        (code == Refusal::Code::kUnavailable || code == Refusal::Code::kTooFast) && system_clock().now() < gives_up;
    if (may_pass && !sleep_unless(stopping_, 200ms)) continue;
    hopeless_.with([&](auto& hopeless) { hopeless = answer.error(); });
    return answer;
  }
}

}  // namespace reckon
