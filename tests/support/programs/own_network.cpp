#include "support/programs/own_network.h"

#include <fmt/format.h>
#include <sched.h>

#include "os/files.h"
#include "support/programs/process.h"

namespace reckon::testing {

std::string matchmaker_host(size_t server) { return fmt::format("127.0.1.{}", server + 1); }
std::string server_host(size_t server) { return fmt::format("127.0.2.{}", server + 1); }

void run_tool(const std::vector<std::string>& command) {
  std::vector<std::string> words = {"env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin"};
  words.insert(words.end(), command.begin(), command.end());
  Process tool(words);
  if (tool.wait() != 0) throw std::runtime_error(command.front() + " failed: " + tool.err());
}

// On the way in, since a drop on the way out is an error that the sender sees.
void enter_own_network() {
  if (unshare(CLONE_NEWNET) != 0) throw std::runtime_error("cannot make a network namespace: " + last_system_error());
  run_tool({"ip", "link", "set", "lo", "up"});
  run_tool({"nft", "add table ip drill; add chain ip drill cuts { type filter hook input priority 0; }"});
  run_tool({"nft", "add chain ip drill dead { type filter hook input priority 0; }"});
  run_tool({"nft", fmt::format("add rule ip drill dead ip daddr {} drop", kDeadAddress)});
}

void drop_between(const std::string& one, const std::string& other) {
  run_tool({"nft", fmt::format("add rule ip drill cuts ip saddr {0} ip daddr {1} drop; "
                               "add rule ip drill cuts ip saddr {1} ip daddr {0} drop",
                               one, other)});
}

}  // namespace reckon::testing
