#include "common/matchmaker_client.h"

#include <grpcpp/grpcpp.h>

#include "common/credentials.h"
#include "common/failure.h"
#include "common/grpc_status.h"
#include "common/net_address.h"
#include "lab/units.h"
#include "reckon/v1/fleet.grpc.pb.h"
#include "reckon/v1/matchmaker.grpc.pb.h"

namespace reckon {
namespace {

constexpr Duration kCallTimeout = 5s;
/// Shorter than a server's record lasts in the store, so that a hung replica is left in time.
constexpr Duration kReportTimeout = 1500ms;
constexpr Duration kCredentialLifetime = 1min;

std::shared_ptr<grpc::Channel> open_channel(const MatchmakerClient::Target& target, size_t replica) {
  grpc::ChannelArguments arguments;
  // Owners must be back within the matchmaker's settling time, so there is no backing off.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto credentials = target.trusted_certificates.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({.pem_root_certs = target.trusted_certificates});
  return grpc::CreateCustomChannel("dns:///" + target.replicas[replica % target.replicas.size()], credentials,
                                   arguments);
}

auto in(Duration duration) { return std::chrono::system_clock::now() + duration; }

/// A stream on which each step has a time-out, which the blocking API cannot give.
class LinkStream {
 public:
  explicit LinkStream(const std::shared_ptr<grpc::Channel>& channel) : stub_(v1::FleetService::NewStub(channel)) {}
  ~LinkStream() {
    context.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }
  LinkStream(const LinkStream&) = delete;
  LinkStream& operator=(const LinkStream&) = delete;

  Answer<v1::LinkResponse> exchange(const v1::LinkRequest& request) {
    bool ok = true;
    if (!stream_) {
      stream_ = stub_->AsyncLink(&context, &queue_, this);
      ok = completes();
    }
    if (ok) stream_->Write(request, this);
    ok = ok && completes();
    v1::LinkResponse response;
    if (ok) stream_->Read(&response, this);
    if (ok && completes()) return response;

    grpc::Status status;
    stream_->Finish(&status, this);
    completes();
    return status.ok() ? Refusal{Refusal::Code::kUnavailable, "the matchmaker ended the stream"} : to_refusal(status);
  }

  grpc::ClientContext context;

 private:
  bool completes() {
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, in(kReportTimeout)) == grpc::CompletionQueue::GOT_EVENT) return ok;
    context.TryCancel();
    queue_.Next(&tag, &ok);
    return false;
  }

  std::unique_ptr<v1::FleetService::Stub> stub_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::LinkRequest, v1::LinkResponse>> stream_;
};

}  // namespace

class MatchmakerClient::Connection {
 public:
  explicit Connection(Target target) : target_(std::move(target)), channel_(open_channel(target_, 0)) {}

  template <class Stub, class Request, class Response>
  Answer<Response> call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                        const Request& request) {
    const std::shared_ptr<grpc::Channel> used = channel();
    grpc::ClientContext context;
    sign(context);
    context.set_deadline(in(kCallTimeout));
    Response response;
    const grpc::Status status = (Stub(used).*method)(&context, request, &response);
    if (status.ok()) return response;
    Refusal refusal = to_refusal(status);
    if (refusal.code == Refusal::Code::kUnavailable) move_on(used);
    return refusal;
  }

  Answer<v1::LinkResponse> link(const v1::LinkRequest& request) {
    if (!stream_) sign(stream_.emplace(channel()).context);
    Answer<v1::LinkResponse> answer = stream_->exchange(request);
    if (!answer) {
      stream_.reset();
      move_on(channel());
    }
    return answer;
  }

 private:
  std::shared_ptr<grpc::Channel> channel() {
    const std::lock_guard lock(mutex_);
    return channel_;
  }

  /// A new channel even when there is one address: its name may lead to another replica by now.
  void move_on(const std::shared_ptr<grpc::Channel>& failed) {
    const std::lock_guard lock(mutex_);
    if (channel_ == failed) channel_ = open_channel(target_, ++replica_);
  }

  void sign(grpc::ClientContext& context) const {
    if (!target_.key) return;
    context.AddMetadata("authorization",
                        "Bearer " + make_credential(*target_.key, target_.subject, kCredentialLifetime));
  }

  const Target target_;
  std::mutex mutex_;
  size_t replica_ = 0;
  std::shared_ptr<grpc::Channel> channel_;
  std::optional<LinkStream> stream_;
};

std::vector<std::string> MatchmakerClient::parse_replicas(const std::string& text) {
  std::vector<std::string> replicas;
  for (const std::string_view part : split(text, ',')) {
    value_or_throw(split_host_port(trimmed(part)), "--matchmaker");
    replicas.emplace_back(trimmed(part));
  }
  return replicas;
}

MatchmakerClient::MatchmakerClient(Target target) : connection_(std::make_unique<Connection>(std::move(target))) {}
MatchmakerClient::~MatchmakerClient() = default;

Answer<v1::JoinResponse> MatchmakerClient::join(const v1::JoinRequest& request) {
  return connection_->call(&v1::MatchmakerService::Stub::Join, request);
}

Answer<v1::LinkResponse> MatchmakerClient::link(const v1::LinkRequest& request) { return connection_->link(request); }

}  // namespace reckon
