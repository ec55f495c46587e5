// A session's acks and reliable stream, as they go with it to another zone or server.
#pragma once

#include "authority/sessions/session.h"

namespace reckon {

void save_channel(const Session& session, v1::SavedChannel& saved);
void load_channel(const v1::SavedChannel& saved, Session& session);

}  // namespace reckon
