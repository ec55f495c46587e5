#include "matchmaker/grpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "common/failure.h"
#include "common/net_address.h"
#include "grpc/health/v1/health.pb.h"
#include "matchmaker/rpc.h"

namespace reckon {
namespace {

/// Each call in progress takes one, streams included. Past this, calls are refused as RESOURCE_EXHAUSTED.
constexpr int kMaxThreads = 4096;
/// For all the messages that are being received.
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;
constexpr std::array kServiceNames = {"reckon.v1.MatchmakerService", "reckon.v1.AdminService", "reckon.v1.FleetService",
                                      "reckon.v1.WorkerService"};

std::shared_ptr<grpc::ServerCredentials> credentials_for(const std::optional<CertificateFiles>& tls) {
  namespace experimental = grpc::experimental;
  if (!tls) return grpc::InsecureServerCredentials();
  // gRPC would start with files that it cannot use, and fail every handshake.
  const Certificate usable(*tls);
  experimental::TlsServerCredentialsOptions options(std::make_shared<experimental::FileWatcherCertificateProvider>(
      tls->key, tls->chain, Certificate::kRereadInterval / 1s));
  options.watch_identity_key_cert_pairs();
  return experimental::TlsServerCredentials(options);
}

}  // namespace

struct GrpcServer::Running {
  explicit Running(const Api& api) : rpcs(api) {}

  Rpcs rpcs;
  std::array<std::unique_ptr<grpc::Service>, kServiceNames.size()> services = {
      make_matchmaker_service(rpcs), make_admin_service(rpcs), make_fleet_service(rpcs), make_worker_service(rpcs)};
  std::unique_ptr<grpc::Server> server;
};

GrpcServer::GrpcServer(const Address& address, const std::optional<CertificateFiles>& tls, const Api& api)
    : address_(address), running_(std::make_unique<Running>(api)) {
  check_tcp_port_is_free(address);
  prepare_grpc();
  for (const char* name : kServiceNames) {
    const auto& service = *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
    for (int i = 0; i < service.method_count(); ++i) {
      api.meters.add_rpc(service.method(i)->name(), service.method(i)->server_streaming());
    }
  }
  grpc::EnableDefaultHealthCheckService(true);
  // Keeps the linker from dropping the descriptor that reflection serves.
  grpc::health::v1::HealthCheckRequest::descriptor();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  // Otherwise a second matchmaker would share the port in silence.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Finds streams whose other end has vanished, and lets clients do the same.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 10000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  builder.SetMaxReceiveMessageSize(kMaxGrpcMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxThreads).Resize(kMaxBufferedBytes));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  int port = 0;
  builder.AddListeningPort(to_string(address), credentials_for(tls), &port);
  for (const auto& service : running_->services) builder.RegisterService(service.get());
  running_->server = builder.BuildAndStart();
  if (!running_->server || port == 0) throw Failure("cannot listen on TCP " + to_string(address));
  address_.port = port;
  for (const char* name : kServiceNames) running_->server->GetHealthCheckService()->SetServingStatus(name, true);
}

// Streams never end by themselves, so there is a deadline after which they are cut.
GrpcServer::~GrpcServer() { running_->server->Shutdown(std::chrono::system_clock::now() + 200ms); }

}  // namespace reckon
