#pragma once

#include <memory>

#include "common/keys.h"
#include "placement/refusal.h"
#include "reckon/v1/fleet.pb.h"
#include "reckon/v1/matchmaker.pb.h"

namespace reckon {

/// Calls the matchmaker. Its header keeps gRPC's out of its users.
class MatchmakerClient {
 public:
  struct Target {
    /// `host:port`, for each replica that may be tried.
    std::vector<std::string> replicas;
    /// What to sign credentials with, and whose name to put in them.
    std::optional<NamedKey> key;
    std::string subject;
    /// PEM. With any, the connection is TLS and the replica must have a certificate from one of them.
    std::string trusted_certificates;
  };

  /// From `--matchmaker`, a list with commas. Or a UsageError.
  static std::vector<std::string> parse_replicas(const std::string& text);

  explicit MatchmakerClient(Target target);
  ~MatchmakerClient();

  /// Any thread may call. After a replica fails to answer, the next call goes to the next.
  Answer<v1::JoinResponse> join(const v1::JoinRequest& request);
  /// One report and its answer, on a stream that is opened as needed. One thread at a time.
  Answer<v1::LinkResponse> link(const v1::LinkRequest& request);

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace reckon
