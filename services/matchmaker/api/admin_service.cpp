#include <google/protobuf/util/json_util.h>

#include "matchmaker/api/listings.h"
#include "matchmaker/api/rpc.h"
#include "matchmaker/load_tests.h"
#include "net/net_address.h"
#include "os/log.h"
#include "placement/admin/bans.h"
#include "placement/admin/fault_controls.h"
#include "placement/admin/fleet_controls.h"
#include "placement/api_values.h"
#include "reckon/v1/admin.grpc.pb.h"

namespace reckon {
namespace {

template <class Response>
Answer<Response> with_load_test(Answer<v1::LoadTest> test) {
  if (!test) return test.error();
  Response response;
  *response.mutable_load_test() = std::move(*test);
  return response;
}

class AdminService final : public v1::AdminService::Service {
  using Context = grpc::ServerContext;

 public:
  explicit AdminService(Rpcs& rpcs) : rpcs_(rpcs), replica_(rpcs.api.replica) {}

  grpc::Status ListServers(Context* context, const v1::ListServersRequest* request,
                           v1::ListServersResponse* response) override {
    return read(context, *request, response, [&] { return list_servers(replica_, *request, wall_time()); });
  }

  grpc::Status ListZones(Context* context, const v1::ListZonesRequest* request,
                         v1::ListZonesResponse* response) override {
    return read(context, *request, response, [&] { return list_zones(replica_, *request, wall_time()); });
  }

  grpc::Status ListPlayers(Context* context, const v1::ListPlayersRequest* request,
                           v1::ListPlayersResponse* response) override {
    return read(context, *request, response, [&] { return list_players(replica_, *request, wall_time()); });
  }

  grpc::Status ListBans(Context* context, const v1::ListBansRequest* request, v1::ListBansResponse* response) override {
    return read(context, *request, response, [&] { return list_bans(replica_, *request, wall_time()); });
  }

  grpc::Status ListQueues(Context* context, const v1::ListQueuesRequest* request,
                          v1::ListQueuesResponse* response) override {
    return read(context, *request, response, [&] { return list_queues(replica_, rpcs_.api.queues, wall_time()); });
  }

  grpc::Status WatchFleet(Context* context, const v1::WatchFleetRequest* request,
                          grpc::ServerWriter<v1::WatchFleetResponse>* writer) override {
    return rpcs_.guarded(context, KeyUse::kAdmin, *request, [&](const Caller&) -> std::optional<Refusal> {
      const Duration interval = request->has_interval() ? to_duration(request->interval()) : 1s;
      if (interval < 200ms || interval > 1min) return invalid("interval must be from 200 ms to a minute");
      std::optional<FleetWatch> watch;
      return rpcs_.feed(context, writer, interval, [&] {
        Rpcs::News<v1::WatchFleetResponse> news;
        if (watch) news.responses.push_back(watch->poll(replica_, rpcs_.api.queues, wall_time()));
        if (!watch) watch.emplace(replica_, wall_time());
        return news;
      });
    });
  }

  grpc::Status Kick(Context* context, const v1::KickRequest* request, v1::KickResponse* response) override {
    return change(context, *request, response, [&](const Caller&) { return kick(replica_, *request, wall_time()); });
  }

  grpc::Status Ban(Context* context, const v1::BanRequest* request, v1::BanResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller& caller) { return ban(replica_, *request, caller.subject, wall_time()); });
  }

  grpc::Status Unban(Context* context, const v1::UnbanRequest* request, v1::UnbanResponse* response) override {
    return change(context, *request, response, [&](const Caller&) { return unban(replica_, *request, wall_time()); });
  }

  grpc::Status Broadcast(Context* context, const v1::BroadcastRequest* request,
                         v1::BroadcastResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller&) { return broadcast(replica_, *request, wall_time()); });
  }

  grpc::Status Cordon(Context* context, const v1::CordonRequest* request, v1::CordonResponse* response) override {
    return mark(context, *request, response, Marking::kCordoned);
  }

  grpc::Status Drain(Context* context, const v1::DrainRequest* request, v1::DrainResponse* response) override {
    return mark(context, *request, response, Marking::kDrained);
  }

  grpc::Status Uncordon(Context* context, const v1::UncordonRequest* request, v1::UncordonResponse* response) override {
    return mark(context, *request, response, Marking::kNone);
  }

  grpc::Status MoveZone(Context* context, const v1::MoveZoneRequest* request, v1::MoveZoneResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller&) { return move_zone(replica_, *request, wall_time()); });
  }

  grpc::Status ListFaults(Context* context, const v1::ListFaultsRequest* request,
                          v1::ListFaultsResponse* response) override {
    return read(context, *request, response, [&] { return list_faults(replica_, *request, wall_time()); });
  }

  grpc::Status GetFault(Context* context, const v1::GetFaultRequest* request, v1::GetFaultResponse* response) override {
    return read(context, *request, response, [&] { return get_fault(replica_, *request, wall_time()); });
  }

  grpc::Status DeleteFault(Context* context, const v1::DeleteFaultRequest* request,
                           v1::DeleteFaultResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller&) { return delete_fault(replica_, *request, wall_time()); });
  }

  grpc::Status ResetZone(Context* context, const v1::ResetZoneRequest* request,
                         v1::ResetZoneResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller& caller) { return reset_zone(replica_, *request, caller.subject, wall_time()); });
  }

  grpc::Status RestoreZone(Context* context, const v1::RestoreZoneRequest* request,
                           v1::RestoreZoneResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller& caller) { return restore_zone(replica_, *request, caller.subject, wall_time()); });
  }

  grpc::Status AllowBuild(Context* context, const v1::AllowBuildRequest* request,
                          v1::AllowBuildResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller&) { return allow_build(replica_, *request, wall_time()); });
  }

  grpc::Status GetSendPolicy(Context* context, const v1::GetSendPolicyRequest* request,
                             v1::GetSendPolicyResponse* response) override {
    return read(context, *request, response, [&] { return get_send_policy(replica_, wall_time()); });
  }

  grpc::Status SetSendPolicy(Context* context, const v1::SetSendPolicyRequest* request,
                             v1::SetSendPolicyResponse* response) override {
    return change(context, *request, response,
                  [&](const Caller&) { return set_send_policy(replica_, *request, wall_time()); });
  }

  grpc::Status ListWorkers(Context* context, const v1::ListWorkersRequest* request,
                           v1::ListWorkersResponse* response) override {
    return read(context, *request, response, [&] {
      v1::ListWorkersResponse listed;
      for (const v1::Worker& worker : load_tests::workers(replica_.store(), wall_time()))
        *listed.add_workers() = worker;
      return listed;
    });
  }

  grpc::Status StartLoadTest(Context* context, const v1::StartLoadTestRequest* request,
                             v1::StartLoadTestResponse* response) override {
    return change(context, *request, response, [&](const Caller&) {
      return with_load_test<v1::StartLoadTestResponse>(load_tests::start(replica_, request->plan(), wall_time()));
    });
  }

  grpc::Status WatchLoadTest(Context* context, const v1::WatchLoadTestRequest* request,
                             grpc::ServerWriter<v1::WatchLoadTestResponse>* writer) override {
    using News = Rpcs::News<v1::WatchLoadTestResponse>;
    return rpcs_.guarded(context, KeyUse::kAdmin, *request, [&](const Caller&) {
      std::string id = request->id();
      return rpcs_.feed(context, writer, 500ms, [&]() -> Answer<News> {
        const auto next =
            with_load_test<v1::WatchLoadTestResponse>(load_tests::find(replica_.store(), id, wall_time()));
        if (!next) return next.error();
        id = next->load_test().id();
        return News{{*next}, load_tests::is_over(next->load_test())};
      });
    });
  }

  grpc::Status StopLoadTest(Context* context, const v1::StopLoadTestRequest* request,
                            v1::StopLoadTestResponse* response) override {
    return change(context, *request, response, [&](const Caller&) {
      return with_load_test<v1::StopLoadTestResponse>(load_tests::stop(replica_.store(), request->id(), wall_time()));
    });
  }

 private:
  template <class Response>
  grpc::Status read(Context* context, const Rpcs::Message& request, Response* response, const auto& work) {
    return rpcs_.unary(context, KeyUse::kAdmin, request, response, [&](const Caller&) { return work(); });
  }

  template <class Response>
  grpc::Status change(Context* context, const Rpcs::Message& request, Response* response, const auto& work) {
    return rpcs_.guarded(context, KeyUse::kAdmin, request, [&](const Caller& caller) {
      // Where the store fails part-way, the change may have been made, so that is logged too.
      std::optional<Refusal> refusal =
          unless_store_is_down([&] { return Rpcs::deliver<Response>(work(caller), response); });
      log_change(*context, caller, request, refusal);
      return refusal;
    });
  }

  template <class Response>
  grpc::Status mark(Context* context, const auto& request, Response* response, Marking marking) {
    return change(context, request, response, [&](const Caller&) -> Answer<Response> {
      if (auto refusal = mark_server(replica_, request.server(), marking, wall_time())) return *refusal;
      Response marked;
      *marked.mutable_server() = describe_server(*replica_.view(), request.server());
      return marked;
    });
  }

  void log_change(const Context& context, const Caller& caller, const Rpcs::Message& request,
                  const std::optional<Refusal>& refusal) const {
    constexpr size_t kMaxLoggedBytes = 4096;
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    std::string asked;
    if (!google::protobuf::util::MessageToJsonString(request, &asked, options).ok()) asked = request.ShortDebugString();
    const std::string peer = to_string(Rpcs::call_of(context).peer);
    log::info(refusal ? "admin change refused" : "admin change", {{"call", Rpcs::method_of(request)},
                                                                  {"by", caller.subject},
                                                                  {"key", caller.key_id},
                                                                  {"from", peer.substr(0, peer.rfind(':'))},
                                                                  {"request", asked.substr(0, kMaxLoggedBytes)},
                                                                  {"outcome", refusal ? refusal->message : "done"}});
    if (!refusal) rpcs_.api.meters.count_admin_change();
  }

  Rpcs& rpcs_;
  Replica& replica_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_admin_service(Rpcs& rpcs) { return std::make_unique<AdminService>(rpcs); }

}  // namespace reckon
