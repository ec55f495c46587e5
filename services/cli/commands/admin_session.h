// What the commands of `reckon admin` share.
#pragma once

#include "cli/flags.h"
#include "reckon/v1/admin.pb.h"

namespace reckon {

struct AdminFlags {
  TargetFlags matchmaker;
  std::string key_file;
  std::string name;
  bool json = false;
};

/// A connection as an operator. A call that is refused throws: a UsageError for a bad argument, or else a Failure.
class AdminSession {
 public:
  using Message = MatchmakerClient::Message;

  explicit AdminSession(const AdminFlags& flags);

  template <class Response>
  Response call(const Message& request) {
    Response response;
    call_into(request, response);
    return response;
  }

  /// All the pages of a list, as one.
  template <class Response>
  Response list(auto request) {
    Response all;
    request.set_page_size(1000);
    do {
      all.clear_next_page_token();
      all.MergeFrom(call<Response>(request));
      request.set_page_token(all.next_page_token());
    } while (!all.next_page_token().empty());
    return all;
  }

  /// Reads a stream until it ends, `stop` is set or `on_each` returns false. It outlasts the loss of a replica.
  void watch(const Message& request, Message& response, const std::atomic<bool>& stop,
             const std::function<bool()>& on_each);

  /// Prints `message` with `--json`, and otherwise `text`.
  void print(const Message& message, const std::string& text) const;
  [[nodiscard]] bool json() const { return json_; }

 private:
  void call_into(const Message& request, Message& response);

  size_t replicas_;
  bool json_;
  MatchmakerClient client_;
};

/// With control characters, and those that turn text around, written as escapes.
std::string for_terminal(std::string_view text);

using TextRow = std::vector<std::string>;
/// Cells are made safe and lined up. An empty one shows as a dash.
std::string to_columns(const std::vector<TextRow>& rows);

std::string clock_time(const google::protobuf::Timestamp& time);
/// An enum value's name, without its prefix and in lower case.
std::string enum_word(const std::string& name, std::string_view prefix);

/// Has the command connect, and then do this. Returns it.
Subcommand add_admin_call(Subcommand command, const AdminFlags& flags, const std::function<void(AdminSession&)>& run);
void add_fault_commands(Subcommand admin, const AdminFlags& flags);
void add_load_test_commands(Subcommand admin, const AdminFlags& flags, const ServerGame& game);

}  // namespace reckon
