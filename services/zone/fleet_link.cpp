#include "zone/fleet_link.h"

#include "common/log.h"
#include "common/system.h"

namespace reckon {
namespace {

constexpr Duration kReportInterval = 200ms;

}  // namespace

FleetLink::FleetLink(MatchmakerClient::Target target, v1::LinkRequest first_report, std::function<void()> on_answer)
    : client_(std::move(target)), on_answer_(std::move(on_answer)) {
  set_report(std::move(first_report));
  thread_ = std::thread([this] { run(); });
}

void FleetLink::stop() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

void FleetLink::set_report(v1::LinkRequest report) {
  report_.with([&](v1::LinkRequest& latest) { latest.Swap(&report); });
}

std::optional<v1::LinkResponse> FleetLink::take_answer() {
  return answer_.with([](auto& answer) { return std::exchange(answer, std::nullopt); });
}

void FleetLink::run() {
  do {
    Answer<v1::LinkResponse> answer = client_.link(report_.copy());
    if (!answer) {
      note_failure(answer.error());
      continue;
    }
    if (!linked_.exchange(true)) log::info("linked to the matchmaker");
    accepted_ = true;
    logged_failure_.reset();
    answer_.with([&](auto& latest) { latest = std::move(*answer); });
    on_answer_();
  } while (!sleep_unless(stopping_, kReportInterval));

  if (!linked_) return;
  v1::LinkRequest goodbye = report_.copy();
  goodbye.set_leaving(true);
  if (!client_.link(goodbye)) log::warning("the matchmaker missed this server's goodbye");
}

void FleetLink::note_failure(const Refusal& refusal) {
  linked_ = false;
  if (!accepted_ && refusal.code != Refusal::Code::kUnavailable && refusal.code != Refusal::Code::kFull) {
    rejection_.with([&](auto& rejection) { rejection = refusal.message; });
  } else if (std::exchange(logged_failure_, refusal.code) != refusal.code) {
    log::warning("waiting for the matchmaker", {{"cause", refusal.message}});
  }
}

}  // namespace reckon
