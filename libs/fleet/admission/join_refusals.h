// Why a zone server refuses a client, in the order in which it asks. Whether a player gets a connect token at all is
// the matchmaker's to say, in placement/seats.
#pragma once

#include "authority/stats.h"
#include "fleet/admission/connection_table.h"
#include "fleet/hosting/overload.h"
#include "fleet/peers/directory.h"
#include "protocol/packets/end_code.h"

namespace reckon {

/// A connection that is kept open must not keep a seat for ever.
inline constexpr Duration kJoinGrace = 30s;

struct JoinRefusal {
  Ending ending;
  std::optional<Departure> counted_as;
};

struct Admit {};
/// The player may be on its way here from another zone.
struct KeepWaiting {};
using JoinVerdict = std::variant<Admit, KeepWaiting, JoinRefusal>;

/// At the handshake, where no reason can be given. `hosted` is null if the zone is not here.
std::optional<Rejection> refuse_connection(const Admission& admission, const HostedZone* hosted,
                                           const Overload& overload);
/// At each Hello.
std::optional<JoinRefusal> refuse_build(const Hello& hello, const GameDefinition& game);
std::optional<JoinRefusal> refuse_reset_session(const Hello& hello, const Directory& directory);
/// For a zone that is not on this server. `known` is null if nobody has said where it is.
std::optional<JoinRefusal> refuse_absent_zone(const ConnectionTable::Entry& client, const Directory::Entry* known,
                                              Duration searched);
/// Once the Hello has found its zone, after looking for this long.
JoinVerdict judge_join(const ConnectionTable::Entry& client, const HostedZone& hosted, Duration searched, Time now);

}  // namespace reckon
