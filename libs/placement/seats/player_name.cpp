#include "placement/seats/player_name.h"

#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>
#include <sodium.h>

#include "protocol/packets/admission.h"

namespace reckon {
namespace {

/// C0, DEL and C1: any of them can steer a terminal.
bool has_control_characters(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if (byte < 0x20 || byte == 0x7F || (i > 0 && text[i - 1] == '\xC2' && byte < 0xA0)) return true;
  }
  return false;
}

}  // namespace

std::optional<Refusal> check_text(std::string_view field, std::string_view text, size_t max_bytes) {
  const auto wrong = [&](const std::string& what) { return invalid(fmt::format("{} {}", field, what)); };
  if (text.empty()) return wrong("is required");
  if (text.size() > max_bytes)
    return wrong(fmt::format("is {} bytes long, and the limit is {}", text.size(), max_bytes));
  if (!google::protobuf::internal::IsStructurallyValidUTF8(text.data(), static_cast<int>(text.size()))) {
    return wrong("is not UTF-8");
  }
  if (has_control_characters(text)) return wrong("has a control character in it");
  return std::nullopt;
}

std::optional<Refusal> check_player_name(std::string_view field, std::string_view name) {
  return check_text(field, name, kMaxPlayerNameBytes);
}

PlayerId player_id(std::string_view name) {
  std::array<uint8_t, crypto_generichash_BYTES_MIN> hash{};
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const uint8_t*>(name.data()), name.size(), nullptr, 0);
  return PlayerId{BitReader(hash).read_u64()};
}

}  // namespace reckon
