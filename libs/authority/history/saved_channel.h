// A session's acks and reliable stream, as they go with it to another zone or server.
#pragma once

#include "authority/sessions/session.h"

namespace reckon {

/// The two write one message between them. More than a window of what is waiting is given its place in the stream, so
/// nothing can overtake what the saving server may have gone on to send.
void save_stream(const ReliableStream::Position& stream, v1::SavedChannel& saved);
void save_channel(const Session& session, v1::SavedChannel& saved);
void load_channel(const v1::SavedChannel& saved, Session& session);

}  // namespace reckon
