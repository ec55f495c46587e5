#pragma once

#include "authority/replication/replicator.h"
#include "authority/sessions/session_table.h"
#include "authority/world/simulation.h"

namespace reckon {

/// Reads clients' payloads: acks, then reliable messages, then inputs. A Goodbye comes here too.
class SessionInbox {
 public:
  SessionInbox(SessionTable& sessions, Simulation& simulation, Replicator& replicator, ZoneStats& stats);

  std::optional<Rejection> receive(Session& session, Bytes payload, Time now);

 private:
  std::optional<Rejection> take_goodbye(Session& session, Bytes payload, Time now);
  void read_messages(Session& session);
  void handle_message(Session& session, Bytes message);
  void answer(Session& session, const NameRequest& request);

  SessionTable& sessions_;
  Simulation& simulation_;
  Replicator& replicator_;
  ZoneStats& stats_;
  InputBatch batch_;
};

}  // namespace reckon
