#include "rpc/matchmaker_client.h"

#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "auth/credentials.h"
#include "net/net_address.h"
#include "os/failure.h"
#include "os/system.h"
#include "rpc/grpc_status.h"
#include "text/units.h"

namespace reckon {
namespace {

using Message = MatchmakerClient::Message;
using Stub = grpc::TemplatedGenericStub<Message, Message>;

constexpr Duration kCallTimeout = 5s;
/// Shorter than a server's record lasts in the store, so that a hung replica is left in time.
constexpr Duration kReportTimeout = 1500ms;
constexpr Duration kCredentialLifetime = 1min;

std::shared_ptr<grpc::Channel> open_channel(const MatchmakerClient::Target& target, size_t replica) {
  prepare_grpc();
  grpc::ChannelArguments arguments;
  // Owners must be back within the matchmaker's settling time, so there is no backing off.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 200);
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 2000);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(kMaxReportBytes);
  // Finds a replica that has vanished under a stream on which it had nothing to say.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 5000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const auto credentials = target.trusted_certificates.empty()
                               ? grpc::InsecureChannelCredentials()
                               : grpc::SslCredentials({.pem_root_certs = target.trusted_certificates});
  return grpc::CreateCustomChannel("dns:///" + target.replicas[replica % target.replicas.size()], credentials,
                                   arguments);
}

auto in(Duration duration) { return std::chrono::system_clock::now() + duration; }

/// Each call has a request type of its own, in the file of its service.
std::string path_for(const Message& request) {
  const google::protobuf::FileDescriptor& file = *request.GetDescriptor()->file();
  for (int s = 0; s < file.service_count(); ++s) {
    for (int m = 0; m < file.service(s)->method_count(); ++m) {
      const google::protobuf::MethodDescriptor& method = *file.service(s)->method(m);
      if (method.input_type() == request.GetDescriptor())
        return "/" + method.service()->full_name() + "/" + method.name();
    }
  }
  throw std::logic_error(request.GetTypeName() + " is not a request");
}

/// A call in progress. Each step can be given up, which the blocking API does not allow.
class Exchange {
 public:
  Exchange(std::shared_ptr<grpc::Channel> channel, const std::string& credential) : stub_(std::move(channel)) {
    if (!credential.empty()) context_.AddMetadata("authorization", credential);
  }
  ~Exchange() {
    context_.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  std::optional<Refusal> unary(const Message& request, Message& response) {
    context_.set_deadline(in(kCallTimeout));
    const auto call = stub_.PrepareUnaryCall(&context_, path_for(request), request, &queue_);
    grpc::Status status;
    call->StartCall();
    call->Finish(&response, &status, this);
    completes_within(2 * kCallTimeout);
    return refusal_in(status);
  }

  bool write(const Message& request, Duration patience, bool last = false) {
    if (!stream_) {
      stream_ = stub_.PrepareCall(&context_, path_for(request), &queue_);
      stream_->StartCall(this);
      if (!completes_within(patience)) return false;
    }
    stream_->Write(request, last ? grpc::WriteOptions().set_last_message() : grpc::WriteOptions(), this);
    return completes_within(patience);
  }

  bool read(Message& response, Duration patience) {
    stream_->Read(&response, this);
    return completes_within(patience);
  }

  bool read_unless(const std::atomic<bool>& stop, Message& response) {
    stream_->Read(&response, this);
    return completes(100ms, [&] { return stop.load(); });
  }

  std::optional<Refusal> finish() {
    grpc::Status status;
    stream_->Finish(&status, this);
    completes_within(kReportTimeout);
    return refusal_in(status);
  }

 private:
  [[nodiscard]] std::optional<Refusal> refusal_in(const grpc::Status& status) const {
    if (status.ok()) return std::nullopt;
    const auto& trailers = context_.GetServerTrailingMetadata();
    const auto reason = trailers.find(kReasonTrailer);
    if (reason == trailers.end()) return to_refusal(status, "");
    return to_refusal(status, {reason->second.data(), reason->second.size()});
  }

  bool completes_within(Duration patience) {
    return completes(patience, [] { return true; });
  }

  bool completes(Duration interval, const std::function<bool()>& gives_up) {
    void* tag = nullptr;
    bool ok = false;
    do {
      if (queue_.AsyncNext(&tag, &ok, in(interval)) == grpc::CompletionQueue::GOT_EVENT) return ok;
    } while (!gives_up());
    context_.TryCancel();
    queue_.Next(&tag, &ok);
    return false;
  }

  Stub stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> stream_;
};

bool write_report(Exchange& stream, const v1::LinkRequest& report) {
  constexpr size_t kPieceBytes = kMaxRequestBytes - 64;
  if (report.ByteSizeLong() <= kPieceBytes) return stream.write(report, kReportTimeout);
  const std::string whole = report.SerializeAsString();
  v1::LinkRequest piece;
  for (size_t at = 0; at < whole.size(); at += kPieceBytes) {
    piece.mutable_piece()->assign(whole, at, kPieceBytes);
    piece.set_more_pieces(at + kPieceBytes < whole.size());
    if (!stream.write(piece, kReportTimeout)) return false;
  }
  return true;
}

}  // namespace

class MatchmakerClient::Connection {
 public:
  explicit Connection(Target target) : target_(std::move(target)), channel_(open_channel(target_, 0)) {}

  std::shared_ptr<grpc::Channel> channel() {
    const std::lock_guard lock(mutex_);
    return channel_;
  }

  /// The header's value, or empty.
  std::string credential() {
    const std::lock_guard lock(mutex_);
    if (target_.key && std::chrono::abs(wall_time() - signed_at_) > kCredentialLifetime / 4) {
      signed_at_ = wall_time();
      credential_ = "Bearer " + make_credential(*target_.key, target_.subject, kCredentialLifetime);
    }
    return credential_;
  }

  std::optional<Refusal> outcome(std::optional<Refusal> refusal, const std::shared_ptr<grpc::Channel>& used) {
    if (refusal && refusal->code == Refusal::Code::kUnavailable) move_on(used);
    return refusal;
  }

  /// A new channel even when there is one address: its name may lead to another replica by now.
  void move_on(const std::shared_ptr<grpc::Channel>& failed) {
    const std::lock_guard lock(mutex_);
    if (channel_ == failed) channel_ = open_channel(target_, ++replica_);
  }

  std::optional<Exchange> link;

 private:
  const Target target_;
  std::mutex mutex_;
  size_t replica_ = 0;
  std::shared_ptr<grpc::Channel> channel_;
  std::string credential_;
  Time signed_at_;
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

std::optional<Refusal> MatchmakerClient::call_into(const Message& request, Message& response) {
  const std::shared_ptr<grpc::Channel> channel = connection_->channel();
  return connection_->outcome(Exchange(channel, connection_->credential()).unary(request, response), channel);
}

std::optional<Refusal> MatchmakerClient::watch(const Message& request, Message& response, const std::atomic<bool>& stop,
                                               const std::function<bool()>& on_each) {
  const std::shared_ptr<grpc::Channel> channel = connection_->channel();
  Exchange stream(channel, connection_->credential());
  if (stream.write(request, kCallTimeout, true)) {
    while (stream.read_unless(stop, response)) {
      if (!on_each() || stop) return std::nullopt;
    }
  }
  return stop ? std::nullopt : connection_->outcome(stream.finish(), channel);
}

Answer<v1::LinkResponse> MatchmakerClient::link(const v1::LinkRequest& request) {
  std::optional<Exchange>& stream = connection_->link;
  if (!stream) stream.emplace(connection_->channel(), connection_->credential());
  v1::LinkResponse response;
  if (write_report(*stream, request) && stream->read(response, kReportTimeout)) return response;
  const std::optional<Refusal> refusal = stream->finish();
  stream.reset();
  connection_->move_on(connection_->channel());
  return refusal.value_or(Refusal{Refusal::Code::kUnavailable, "the matchmaker ended the stream"});
}

}  // namespace reckon
