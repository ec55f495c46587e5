#include "core/handles.h"

#include <atomic>

namespace reckon::c_api {
namespace {

/// A handle is a slot's index, and above it the count of that slot's uses.
constexpr uint32_t kSlots = 4096;

/// It takes no lock, so that it builds where there are no threads.
struct HandleSlot {
  std::atomic<bool> taken;
  std::atomic<reckon_client> handle;
  uint32_t uses = 0;
  Session* session = nullptr;
};

constinit std::array<HandleSlot, kSlots> slots{};
/// Slots take turns, so a handle comes round again only after 2^32 others.
constinit std::atomic<uint32_t> next_slot{};

/// In either alphabet, with or without padding and white space. Empty if it is not base64.
std::vector<uint8_t> from_base64(Bytes text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";
  std::vector<uint8_t> bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const uint8_t letter : text) {
    if (letter == '=' || letter <= ' ') continue;
    const size_t digit = kDigits.find(static_cast<char>(letter));
    if (digit == std::string_view::npos) return {};
    bits = bits << 6 | static_cast<uint32_t>(digit < 64 ? digit : digit - 2);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes.push_back(static_cast<uint8_t>(bits >> count));
  }
  return bytes;
}

}  // namespace

reckon_result open_session(const void* token, uint32_t token_size, std::unique_ptr<Transport> transport, Time now,
                           reckon_client* handle) {
  if (token == nullptr || handle == nullptr) return RECKON_ERROR_ARGUMENT;
  if (token_size > 2 * kConnectTokenBytes) return RECKON_ERROR_TOKEN;
  const Bytes given(static_cast<const uint8_t*>(token), token_size);
  const auto bytes = token_size == kConnectTokenBytes ? std::vector(given.begin(), given.end()) : from_base64(given);
  const std::optional<ConnectToken> parsed = parse_token(bytes);
  if (!parsed || parsed->sealed.protocol_id != kProtocolId) return RECKON_ERROR_TOKEN;

  auto session = std::make_unique<Session>(bytes, std::move(transport), now);
  const uint32_t first = next_slot++;
  for (uint32_t tried = 0; tried < kSlots; ++tried) {
    const uint32_t index = (first + tried) % kSlots;
    HandleSlot& slot = slots[index];
    if (slot.taken.exchange(true)) continue;
    slot.uses = slot.uses % (UINT32_MAX / kSlots) + 1;
    slot.session = session.release();
    slot.handle = *handle = slot.uses * kSlots + index;
    return RECKON_OK;
  }
  return RECKON_ERROR_FULL;
}

Session* find_session(reckon_client handle) {
  const HandleSlot& slot = slots[handle % kSlots];
  return handle != 0 && slot.handle == handle ? slot.session : nullptr;
}

void close_session(reckon_client handle) {
  HandleSlot& slot = slots[handle % kSlots];
  slot.handle = 0;
  delete std::exchange(slot.session, nullptr);
  slot.taken = false;
}

}  // namespace reckon::c_api
