#include "cli/commands/admin_session.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <pwd.h>
#include <unistd.h>

#include "os/failure.h"
#include "os/system.h"
#include "placement/seats/player_name.h"
#include "text/text.h"

namespace reckon {
namespace {

/// How long a stream that has been working waits for a replica.
constexpr Duration kWatchPatience = 30s;

MatchmakerClient::Target operator_target(const AdminFlags& flags) {
  MatchmakerClient::Target target = target_for(flags.matchmaker);
  if (flags.key_file.empty()) throw UsageError("--key-file is required");
  target.key = KeyRing::load(flags.key_file).first(KeyUse::kAdmin);
  const passwd* user = getpwuid(geteuid());
  target.subject = !flags.name.empty() ? flags.name
                   : user != nullptr   ? user->pw_name
                                       : fmt::format("uid {}", geteuid());
  if (auto refusal = check_text("--as", target.subject, 64)) throw UsageError(refusal->message);
  return target;
}

[[noreturn]] void give_up(const Refusal& refusal) {
  const std::string message = for_terminal(refusal.message);
  if (refusal.code == Refusal::Code::kInvalid) throw UsageError(message);
  throw Failure(refusal.code == Refusal::Code::kUnavailable ? "the matchmaker is unavailable: " + message : message);
}

/// Protobuf would only say that it cannot send it.
void check_encoding(const AdminSession::Message& request) {
  const auto& fields = *request.GetDescriptor();
  for (int i = 0; i < fields.field_count(); ++i) {
    const auto* field = fields.field(i);
    if (field->is_repeated() || field->type() != google::protobuf::FieldDescriptor::TYPE_STRING) continue;
    const std::string text = request.GetReflection()->GetString(request, field);
    if (const auto refusal = text.empty() ? std::nullopt : check_text(field->name(), text, SIZE_MAX)) give_up(*refusal);
  }
}

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

AdminSession::AdminSession(const AdminFlags& flags)
    : replicas_(MatchmakerClient::parse_replicas(flags.matchmaker.replicas).size()),
      json_(flags.json),
      client_(operator_target(flags)) {}

void AdminSession::call_into(const Message& request, Message& response) {
  check_encoding(request);
  for (size_t tried = 1; const std::optional<Refusal> refusal = client_.call_into(request, response); ++tried) {
    if (refusal->code != Refusal::Code::kUnavailable || tried == replicas_) give_up(*refusal);
  }
}

void AdminSession::watch(const Message& request, Message& response, const std::atomic<bool>& stop,
                         const std::function<bool()>& on_each) {
  Time heard_at;
  const auto hear = [&] {
    heard_at = system_clock().now();
    return on_each();
  };
  for (size_t tried = 1; const std::optional<Refusal> refusal = client_.watch(request, response, stop, hear); ++tried) {
    const bool patient = tried < replicas_ || system_clock().now() - heard_at < kWatchPatience;
    if (refusal->code != Refusal::Code::kUnavailable || !patient) give_up(*refusal);
    if (sleep_unless(stop, 200ms)) return;
  }
}

void AdminSession::print(const Message& message, const std::string& text) const {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  if (json_ && !google::protobuf::util::MessageToJsonString(message, &json, options).ok()) {
    throw Failure("the answer cannot be written as JSON");
  }
  fmt::print("{}", json_ ? for_terminal(json) + "\n" : text);
  std::fflush(stdout);
}

std::string for_terminal(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](size_t ahead) -> uint32_t {
      return i + ahead < text.size() ? static_cast<uint8_t>(text[i + ahead]) : 0;
    };
    const size_t more = byte(0) == 0xC2 ? 1 : byte(0) == 0xE2 ? 2 : 0;
    const uint32_t point = more == 0   ? byte(0)
                           : more == 1 ? byte(1)
                                       : 0x2000 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
    const bool control = point < 0x20 || point == 0x7F || (more == 1 && point < 0xA0);
    const bool steers = point == 0x200E || point == 0x200F || (point >= 0x2028 && point <= 0x202E) ||
                        (point >= 0x2066 && point <= 0x2069);
    safe += control || steers ? fmt::format("\\u{:04x}", point) : std::string(text.substr(i, 1 + more));
    i += more;
  }
  return safe;
}

std::string to_columns(const std::vector<TextRow>& rows) {
  std::vector<TextRow> cells = rows;
  std::vector<size_t> widths(rows.front().size());
  for (TextRow& row : cells) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = row[i].empty() ? "-" : for_terminal(row[i]);
      widths[i] = std::max(widths[i], width_of(row[i]));
    }
  }
  std::string text;
  for (const TextRow& row : cells) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i] + (i + 1 == row.size() ? "\n" : std::string(widths[i] - width_of(row[i]) + 2, ' '));
    }
  }
  return text;
}

std::string clock_time(const google::protobuf::Timestamp& time) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(static_cast<time_t>(time.seconds())));
}

std::string enum_word(const std::string& name, std::string_view prefix) {
  std::string word = lower_case(name.substr(std::min(prefix.size(), name.size())));
  std::ranges::replace(word, '_', ' ');
  return word;
}

Subcommand add_admin_call(Subcommand command, const AdminFlags& flags, const std::function<void(AdminSession&)>& run) {
  command.runs([&flags, run] {
    AdminSession session(flags);
    run(session);
    return 0;
  });
  return command;
}

}  // namespace reckon
