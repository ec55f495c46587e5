#pragma once

#include <string>
#include <vector>

namespace reckon::testing {

/// Packets to it vanish.
inline constexpr const char* kDeadAddress = "127.0.3.1";

/// Moves this thread, and what it starts from now on, into a new network namespace. Only root may.
void enter_own_network();
/// The matchmaker, as that server reaches it there, and the server's own UDP address.
std::string matchmaker_host(size_t server);
std::string server_host(size_t server);
/// Packets are dropped both ways, and nobody is told.
void drop_between(const std::string& one, const std::string& other);
void run_tool(const std::vector<std::string>& command);

}  // namespace reckon::testing
