#pragma once

#include "core/boundary.h"
#include "core/session.h"

namespace reckon::c_api {

/// Checks the token, and makes a session and its handle.
reckon_result open_session(const void* token, uint32_t token_size, std::unique_ptr<Transport> transport, Time now,
                           reckon_client* handle);
/// Null for a handle that was never given out, or has been closed.
Session* find_session(reckon_client handle);
void close_session(reckon_client handle);

/// Runs `call(session)` if the session can still be used.
reckon_result with_session(reckon_client handle, const auto& call) {
  Session* session = find_session(handle);
  if (session == nullptr) return RECKON_ERROR_HANDLE;
  if (session->abandoned()) return RECKON_ERROR_INTERNAL;
  const reckon_result result = guarded([&] { return call(*session); });
  if (result == RECKON_ERROR_INTERNAL) session->abandon();
  return result;
}

reckon_result while_playing(reckon_client handle, const auto& call) {
  return with_session(handle, [&](Session& session) -> reckon_result {
    if (session.status() != RECKON_STATUS_PLAYING) return RECKON_ERROR_NOT_PLAYING;
    return call(session);
  });
}

}  // namespace reckon::c_api
