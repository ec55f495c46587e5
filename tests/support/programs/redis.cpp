#include "support/programs/redis.h"

#include "net/http_server.h"
#include "net/net_address.h"

namespace reckon::testing {
namespace {

constexpr const char* kPassword = "open sesame";

}  // namespace

// Redis cannot be asked for any free port, so one is found first.
Redis::Redis() : port_(std::to_string(HttpServer(*resolve_address("127.0.0.1:0"), 1, {}).address().port)) { start(); }

void Redis::start() {
  process_.emplace(std::vector<std::string>{"redis-server", "--bind", "127.0.0.1", "--port", port_, "--save", "",
                                            "--dir", folder_.path(""), "--requirepass", kPassword});
  if (!eventually([&] { return ask({"PING"}) == "PONG\n"; })) {
    throw std::runtime_error("redis-server did not start: " + process_->out());
  }
}

std::string Redis::ask(const std::vector<std::string>& command) const {
  std::vector<std::string> words = {"redis-cli", "-h", "127.0.0.1", "-p", port_};
  words.insert(words.end(), command.begin(), command.end());
  Process client(words, {{"REDISCLI_AUTH", kPassword}});
  client.wait();
  return client.out();
}

void Redis::load(const std::string& path) const {
  Process client({"sh", "-c", R"(redis-cli -h 127.0.0.1 -p "$0" <"$1")", port_, path}, {{"REDISCLI_AUTH", kPassword}});
  if (client.wait() != 0) throw std::runtime_error("cannot load " + path + ": " + client.err());
}

}  // namespace reckon::testing
