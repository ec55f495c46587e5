// The services that Reckon's own processes call.
#include "common/log.h"
#include "matchmaker/load_tests.h"
#include "matchmaker/rpc.h"
#include "placement/server_link.h"
#include "reckon/v1/fleet.grpc.pb.h"
#include "reckon/v1/load_test.grpc.pb.h"

namespace reckon {
namespace {

class FleetService final : public v1::FleetService::Service {
 public:
  explicit FleetService(Rpcs& rpcs) : rpcs_(rpcs) {}

  grpc::Status Link(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::LinkResponse, v1::LinkRequest>* stream) override {
    v1::LinkRequest request;
    return rpcs_.guarded(context, KeyUse::kFleet, request, [&](const Caller& caller) -> std::optional<Refusal> {
      ServerLink link(rpcs_.api.replica);
      bool linked = false;
      while (stream->Read(&request)) {
        const Answer<v1::LinkResponse> answer = link.report(request, wall_time());
        if (!answer) return answer.error();
        if (!std::exchange(linked, true)) log::info("zone server linked", {{"server", caller.subject}});
        stream->Write(*answer);
      }
      if (linked) log::info("zone server unlinked", {{"server", caller.subject}});
      link.lost(wall_time());
      return std::nullopt;
    });
  }

 private:
  Rpcs& rpcs_;
};

class WorkerService final : public v1::WorkerService::Service {
 public:
  explicit WorkerService(Rpcs& rpcs) : rpcs_(rpcs) {}

  grpc::Status Report(grpc::ServerContext* context, const v1::ReportRequest* request,
                      v1::ReportResponse* response) override {
    return rpcs_.unary(context, KeyUse::kWorker, *request, response, [&](const Caller&) {
      return load_tests::report(rpcs_.api.replica.store(), *request, wall_time());
    });
  }

 private:
  Rpcs& rpcs_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_fleet_service(Rpcs& rpcs) { return std::make_unique<FleetService>(rpcs); }
std::unique_ptr<grpc::Service> make_worker_service(Rpcs& rpcs) { return std::make_unique<WorkerService>(rpcs); }

}  // namespace reckon
