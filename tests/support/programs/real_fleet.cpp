#include "support/programs/real_fleet.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "auth/keys.h"
#include "os/base64.h"
#include "os/system.h"

namespace reckon::testing {
namespace {

constexpr const char* kFreePort = "127.0.0.1:0";

}  // namespace

double metric_of(const Process& process, const std::string& name) { return scrape(process.logged("metrics"))[name]; }

RealFleet::RealFleet(const Plan& plan)
    : keys_(scratch_.write("root.key", KeyRing::generate(system_entropy()).to_text())),
      program_(plan.program.empty() ? reckon({}).front() : plan.program) {
  if (plan.redis) redis_.emplace();
  const double side_m = std::round(std::max(375 * std::sqrt(plan.players / 1000.0), 60.0));
  const std::string config = fmt::format("[world]\nsize_m = [{0}, {0}]\ngrid = [{1}, {1}]\n", side_m, plan.grid);
  matchmaker_.emplace(
      reckon({"matchmaker", "--key-file", keys_, "--grpc", kFreePort, "--metrics", kFreePort, "--web", kFreePort,
              "--store", redis_ ? redis_->url() : "memory", "--config", scratch_.write("reckon.toml", config)}));
  for (int i = 0; i < plan.servers; ++i) add_server();
  const int zones = plan.grid * plan.grid;
  const auto is_up = [&](const Process& server) {
    return http(server.logged("metrics"), "/readyz").status == 200 &&
           static_cast<int>(metric_of(server, "reckon_zones")) >= zones / plan.servers;
  };
  if (!eventually([&] { return std::ranges::all_of(servers, is_up) && total("reckon_zones") == zones; }))
    throw std::runtime_error("the fleet did not start");
}

Process& RealFleet::add_server(const std::string& program, const std::map<std::string, std::string>& environment) {
  return servers.emplace_back(
      std::vector<std::string>{program, "zone", "--key-file", keys_, "--matchmaker", matchmaker_->logged("grpc"),
                               "--udp", kFreePort, "--metrics", kFreePort},
      environment);
}

std::vector<std::string> RealFleet::admin(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"admin", "--matchmaker", matchmaker_->logged("grpc"), "--key-file", keys_});
  return reckon(std::move(arguments));
}

void RealFleet::drain(const Process& server) const {
  Process draining(admin({"drain", server.logged("server"), "--wait", "30s"}));
  if (draining.wait() != 0) throw std::runtime_error("the drain failed: " + draining.err());
}

std::vector<uint8_t> RealFleet::token_for(const std::string& player) const {
  HttpAnswer answer;
  const std::string body = nlohmann::json{{"player", player}}.dump();
  if (!eventually([&] { return (answer = http(matchmaker_->logged("web"), "/v1/join", body)).status == 200; }))
    throw std::runtime_error(answer.body);
  return *from_base64(nlohmann::json::parse(answer.body)["connect_token"].get<std::string>());
}

std::vector<std::string> RealFleet::swarm(int bots, Duration duration, const std::string& link,
                                          const std::string& report) const {
  return reckon({"swarm", "--matchmaker", matchmaker_->logged("grpc"), "--bots", std::to_string(bots), "--duration",
                 fmt::format("{}ms", duration / 1ms), "--link", link, "--report", report});
}

double RealFleet::total(const std::string& metric) const {
  double sum = 0;
  for (const Process& server : servers) sum += metric_of(server, metric);
  return sum;
}

}  // namespace reckon::testing
