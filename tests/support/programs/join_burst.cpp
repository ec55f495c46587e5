#include "support/programs/join_burst.h"

#include <grpcpp/grpcpp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "auth/credentials.h"
#include "net/net_address.h"
#include "os/files.h"
#include "os/system.h"
#include "reckon/v1/admin.pb.h"
#include "reckon/v1/matchmaker.grpc.pb.h"
#include "rpc/grpc_status.h"
#include "rpc/matchmaker_client.h"
#include "support/paper_fleet.h"
#include "support/programs/real_fleet.h"

namespace reckon::testing {
namespace {

/// Enough that no call waits in its client.
constexpr int kBurstChannels = 8;
constexpr Duration kBurstTimeout = 2min;

int times_logged(const Process& process, const std::string& message) {
  const std::string log = process.err();
  int times = 0;
  for (size_t at = log.find(message); at != std::string::npos; at = log.find(message, at + 1)) ++times;
  return times;
}

std::string name_of_answer(const std::string& reason, const std::string& message) {
  return reason == "too_fast" || reason == "full" ? reason : message;
}

/// `start` begins one call, given a stub, a context, a queue and the player's name.
template <class Response>
JoinBurst::Answers burst_over_grpc(const std::string& address, const std::string& credential, int callers,
                                   const auto& start) {
  struct Pending {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
    Response response;
    grpc::Status status;
  };
  prepare_grpc();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  std::array<std::unique_ptr<v1::MatchmakerService::Stub>, kBurstChannels> stubs;
  for (auto& stub : stubs) {
    stub = v1::MatchmakerService::NewStub(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  }
  grpc::CompletionQueue queue;
  std::vector<Pending> calls(callers);
  for (int i = 0; i < callers; ++i) {
    Pending& call = calls[i];
    call.context.AddMetadata("authorization", credential);
    call.context.set_deadline(std::chrono::system_clock::now() + kBurstTimeout);
    call.reader = start(*stubs[i % kBurstChannels], call.context, queue, std::to_string(i));
    call.reader->Finish(&call.response, &call.status, &call);
  }
  queue.Shutdown();
  JoinBurst::Answers answers;
  void* tag = nullptr;
  for (bool ok = false; queue.Next(&tag, &ok);) {
    const Pending& call = *static_cast<Pending*>(tag);
    const auto& trailers = call.context.GetServerTrailingMetadata();
    const auto found = trailers.find(kReasonTrailer);
    const std::string reason = found == trailers.end() ? "" : std::string(found->second.data(), found->second.size());
    ++answers[call.status.ok() ? "ok" : name_of_answer(reason, call.status.error_message())];
  }
  return answers;
}

std::string name_of_http_answer(const std::string& text) {
  const size_t start = text.find("\r\n\r\n");
  if (start == std::string::npos) return "no answer";
  const nlohmann::json body = nlohmann::json::parse(text.substr(start), nullptr, false);
  if (!body.is_object()) return "half an answer";
  return body.contains("connect_token") ? "ok" : name_of_answer(body.value("reason", ""), body.value("error", ""));
}

/// Each caller has a connection of its own.
JoinBurst::Answers burst_over_http(const std::string& address, const std::string& credential, int callers) {
  if (std::cmp_less(raise_descriptor_limit(), callers + 100)) throw std::runtime_error("raise `ulimit -Hn`");
  SocketAddress raw{};
  const socklen_t size = to_socket_address(*resolve_address(address), raw);
  const int poller = epoll_create1(EPOLL_CLOEXEC);
  const auto await = [&](int operation, int connection, uint32_t events) {
    epoll_event event{events, {.fd = connection}};
    epoll_ctl(poller, operation, connection, &event);
  };
  JoinBurst::Answers answers;
  std::map<int, std::string> heard;
  int sent = 0;
  const auto ask = [&](int connection) {
    const std::string body = fmt::format(R"({{"player":"{}"}})", sent++);
    const std::string request = fmt::format(
        "POST /v1/join HTTP/1.0\r\nAuthorization: {}\r\nContent-Length: {}\r\n\r\n{}", credential, body.size(), body);
    return send(connection, request.data(), request.size(), MSG_NOSIGNAL) > 0;
  };
  for (int opened = 0; opened < callers || !heard.empty();) {
    if (opened < callers) {
      const int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
      std::ignore = connect(connection, &raw.any, size);
      // A request that waited for its turn in this loop would make its caller a slow one.
      await(EPOLL_CTL_ADD, connection, ask(connection) ? EPOLLIN : EPOLLOUT);
      heard[connection];
      ++opened;
    }
    epoll_event event{};
    if (epoll_wait(poller, &event, 1, opened < callers ? 0 : kBurstTimeout / 1ms) == 0 && opened == callers) break;
    const int connection = event.data.fd;
    if ((event.events & EPOLLOUT) != 0) {
      ask(connection);
      await(EPOLL_CTL_MOD, connection, EPOLLIN);
    } else if (event.events != 0) {
      std::array<char, 4096> block{};
      if (const ssize_t got = read(connection, block.data(), block.size()); got > 0) {
        heard[connection].append(block.data(), got);
      } else {
        ++answers[name_of_http_answer(heard.extract(connection).mapped())];
        close(connection);
      }
    }
  }
  for (const auto& [connection, text] : heard) {
    ++answers["no answer"];
    close(connection);
  }
  close(poller);
  return answers;
}

}  // namespace

JoinBurst::JoinBurst(bool redis) : keys_(KeyRing::generate(system_entropy())) {
  if (redis) redis_.emplace();
  const std::string any = "127.0.0.1:0";
  const std::map<std::string, std::string> environment = {{"RECKON_KEY_FILE", scratch_.write("key", keys_.to_text())},
                                                          {"RECKON_METRICS", any}};
  const std::string config =
      "[world]\ngrid = [2, 2]\nzone_capacity = 2000\nmax_instances = 1\n[queues.q]\nteam_size = 5\n";
  matchmaker_.emplace(reckon({"matchmaker", "--grpc", any, "--web", any, "--deny-anonymous", "--store",
                              redis ? redis_->url() : "memory", "--config", scratch_.write("c.toml", config)}),
                      environment);
  for (int i = 0; i < 2; ++i)
    servers_.emplace_back(reckon({"zone", "--matchmaker", matchmaker_->logged("grpc"), "--udp", any}), environment);
  const auto has_its_share = [](const Process& server) { return metric_of(server, "reckon_zones") == 2; };
  if (!eventually([&] { return std::ranges::all_of(servers_, has_its_share); }))
    throw std::runtime_error("the fleet did not start");
}

JoinBurst::Answers JoinBurst::call_all(Call call, int callers) const {
  const std::string credential = "Bearer " + make_credential(keys_.first(KeyUse::kBackend), "burst", 10min);
  if (call == Call::kHttpJoin) return burst_over_http(matchmaker_->logged("web"), credential, callers);
  const auto join = [](auto& stub, auto& context, auto& queue, const std::string& name) {
    v1::JoinRequest request;
    request.set_player(name);
    return stub.AsyncJoin(&context, request, &queue);
  };
  const auto ticket = [](auto& stub, auto& context, auto& queue, const std::string& name) {
    return stub.AsyncCreateTicket(&context, ticket_request({name}), &queue);
  };
  const std::string address = matchmaker_->logged("grpc");
  return call == Call::kGrpcJoin ? burst_over_grpc<v1::JoinResponse>(address, credential, callers, join)
                                 : burst_over_grpc<v1::CreateTicketResponse>(address, credential, callers, ticket);
}

int JoinBurst::links_lost() const {
  int lost = 0;
  for (const Process& server : servers_) lost += times_logged(server, "waiting for the matchmaker");
  return lost;
}

JoinBurst::Outcome JoinBurst::run(Call call, int callers) const {
  Outcome outcome;
  const int lost_before = links_lost();
  MatchmakerClient admin({{matchmaker_->logged("grpc")}, keys_.first(KeyUse::kAdmin), "burst"});
  std::jthread listing([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms)) {
      const Time asked = system_clock().now();
      outcome.admin_failures += admin.call<v1::ListServersResponse>(v1::ListServersRequest()) ? 0 : 1;
      outcome.slowest_admin_call = std::max(outcome.slowest_admin_call, system_clock().now() - asked);
    }
  });
  const Time start = system_clock().now();
  outcome.answers = call_all(call, callers);
  outcome.took = system_clock().now() - start;
  listing = {};
  outcome.unready = times_logged(*matchmaker_, "the store is down");
  outcome.links_lost = links_lost() - lost_before;
  for (const auto& [series, value] : scrape(matchmaker_->logged("metrics"))) {
    if (series.starts_with("reckon_calls_shed_total")) outcome.shed += static_cast<int>(value);
  }
  return outcome;
}

}  // namespace reckon::testing
