#include "matchmaker/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "common/failure.h"
#include "common/grpc_status.h"
#include "common/log.h"
#include "common/net_address.h"
#include "common/system.h"
#include "grpc/health/v1/health.pb.h"
#include "placement/server_link.h"
#include "reckon/v1/fleet.grpc.pb.h"
#include "reckon/v1/matchmaker.grpc.pb.h"

namespace reckon {
namespace {

/// Each call in progress takes one, streams included. Past this, calls are refused as RESOURCE_EXHAUSTED.
constexpr int kMaxThreads = 2048;
constexpr int kMaxRequestBytes = 4 << 20;

Call call_of(const grpc::ServerContext& context) {
  const auto header = context.client_metadata().find("authorization");
  const std::string peer = context.peer();
  return {header == context.client_metadata().end() ? "" : std::string(header->second.data(), header->second.size()),
          peer.substr(0, peer.rfind(':'))};
}

template <class Response>
grpc::Status reply(Answer<Response> answer, Response* response) {
  if (!answer) return to_status(answer.error());
  *response = std::move(*answer);
  return grpc::Status::OK;
}

class MatchmakerService final : public v1::MatchmakerService::Service {
 public:
  explicit MatchmakerService(Api& api) : api_(api) {}

  grpc::Status Join(grpc::ServerContext* context, const v1::JoinRequest* request, v1::JoinResponse* response) override {
    return reply(api_.join(call_of(*context), *request), response);
  }

 private:
  Api& api_;
};

class FleetService final : public v1::FleetService::Service {
 public:
  explicit FleetService(Api& api) : api_(api) {}

  grpc::Status Link(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::LinkResponse, v1::LinkRequest>* stream) override {
    const Answer<Caller> caller = api_.require(call_of(*context), KeyUse::kFleet);
    if (!caller) return to_status(caller.error());
    ServerLink link(api_.replica());
    bool linked = false;
    try {
      for (v1::LinkRequest request; stream->Read(&request);) {
        const Answer<v1::LinkResponse> answer = link.report(request, wall_time());
        if (!answer) return to_status(answer.error());
        if (!std::exchange(linked, true)) log::info("zone server linked", {{"server", caller->subject}});
        stream->Write(*answer);
      }
      if (linked) log::info("zone server unlinked", {{"server", caller->subject}});
      link.lost(wall_time());
    } catch (const StoreUnavailable& error) {
      return {grpc::UNAVAILABLE, error.what()};
    }
    return grpc::Status::OK;
  }

 private:
  Api& api_;
};

}  // namespace

struct GrpcServer::Running {
  explicit Running(Api& api) : matchmaker(api), fleet(api) {}

  MatchmakerService matchmaker;
  FleetService fleet;
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const Address& address, Api& api) : address_(address), running_(std::make_unique<Running>(api)) {
  check_tcp_port_is_free(address);
  grpc::EnableDefaultHealthCheckService(true);
  // Keeps the linker from dropping the descriptor that reflection serves.
  grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second matchmaker would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Finds streams whose other end has vanished.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10000);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 32);
  int port = 0;
  builder.AddListeningPort(to_string(address), grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&running_->matchmaker).RegisterService(&running_->fleet);
  running_->server = builder.BuildAndStart();
  if (!running_->server || port == 0) throw Failure("cannot listen on TCP " + to_string(address));
  address_.port = port;
  for (const char* name : {v1::MatchmakerService::service_full_name(), v1::FleetService::service_full_name()}) {
    running_->server->GetHealthCheckService()->SetServingStatus(name, true);
  }
}

// Streams never end by themselves, so there is a deadline after which they are cut.
GrpcServer::~GrpcServer() { running_->server->Shutdown(std::chrono::system_clock::now() + 200ms); }

}  // namespace reckon
