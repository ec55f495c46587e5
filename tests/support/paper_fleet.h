#pragma once

#include "placement/leases/server_link.h"
#include "placement/matches/match_keeper.h"
#include "placement/matches/tickets.h"
#include "placement/store/memory_store.h"
#include "support/granted.h"

namespace reckon::testing {

/// Two matchmaker replicas on one store, and zone servers that only say that they obey. It is on virtual time.
class PaperFleet {
 public:
  struct Server {
    v1::LinkRequest report;
    v1::LinkResponse orders;
    std::optional<ServerLink> link;
    bool silent = false;
  };

  /// There is one queue, "q", whose keys in `settings` start with `queues.q.`. There is a server for each region given.
  explicit PaperFleet(const SettingValues& settings = {}, const std::vector<std::string>& regions = {""},
                      std::unique_ptr<Store> given = std::make_unique<MemoryStore>());

  void run(Duration duration);
  /// Everything that it holds lapses.
  void empty_the_store();
  /// Both replicas start again, on this store.
  void restart_matchmakers(std::unique_ptr<Store> given = std::make_unique<MemoryStore>());
  /// A new server takes the place of this one, which says no goodbye.
  void replace(Server& server, const std::string& id);

  /// The first, with the rest as its party.
  Answer<v1::JoinResponse> join(const std::vector<std::string>& names, const std::string& region = "");

  /// Returns its id, or throws.
  std::string queue(const std::vector<std::string>& names, double skill = 0,
                    const std::map<std::string, uint32_t>& latency_ms = {});
  v1::Ticket ticket(const std::string& id);

  [[nodiscard]] int zones_running() const;
  /// The running zone with this id, or null. The rest take a zone's id too.
  v1::ZoneStatus* zone(const std::string& id);
  Server& owner_of(const std::string& id);
  void enter(const std::string& id, const std::string& name, uint32_t team = 0);
  void leave(const std::string& id, const std::string& name);
  void finish(const std::string& id, const std::string& result);

  Time now{1'800'000'000s};
  std::unique_ptr<Store> store;
  Queues queues;
  std::optional<Replica> replica;
  /// It only keeps its view fresh.
  std::optional<Replica> other_replica;
  std::vector<Server> servers;
  QueueEvents events;
  bool matching = true;

 private:
  void exchange(Server& server) const;

  std::shared_ptr<const Model> model_;
  std::optional<MatchKeeper> keeper_;
};

v1::CreateTicketRequest ticket_request(const std::vector<std::string>& names, double skill = 0,
                                       const std::map<std::string, uint32_t>& latency_ms = {});
/// What a PaperFleet's connect token says.
Admission admission_in(const std::string& connect_token);

/// Its message, or "granted".
template <class T>
std::string refusal_in(const Answer<T>& answer) {
  return answer ? "granted" : answer.error().message;
}

}  // namespace reckon::testing
