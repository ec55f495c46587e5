#include "matchmaker/web.h"

#include <nlohmann/json.hpp>

#include "matchmaker/page.h"

namespace reckon {
namespace {

using nlohmann::json;

/// By Refusal::Code.
constexpr std::array kHttpStatuses = {400, 401, 403, 404, 409, 409, 429, 429, 503};
static_assert(kHttpStatuses.size() == static_cast<size_t>(Refusal::Code::kUnavailable) + 1);

HttpServer::Response respond(int status, const json& body) {
  return {status, body.dump(-1, ' ', true, json::error_handler_t::replace) + "\n", "application/json"};
}

HttpServer::Response refuse(const Refusal& refusal) {
  return respond(kHttpStatuses[static_cast<size_t>(refusal.code)], {{"error", refusal.message}});
}

HttpServer::Response join(Api& api, const HttpServer::Request& http) {
  const json body = json::parse(http.body, nullptr, false);
  if (!body.is_object()) return refuse({Refusal::Code::kInvalid, R"(the body must be JSON, like {"player": "name"})"});
  v1::JoinRequest request;
  if (const auto player = body.find("player"); player != body.end()) {
    if (!player->is_string()) return refuse({Refusal::Code::kInvalid, "player must be a string"});
    request.set_player(player->get<std::string>());
  }
  const Answer<v1::JoinResponse> answer = api.join({http.authorization, http.peer}, request);
  if (!answer) return refuse(answer.error());
  const std::string& token = answer->connect_token();
  return respond(200, {{"connect_token", to_base64({reinterpret_cast<const uint8_t*>(token.data()), token.size()})}});
}

}  // namespace

HttpServer::Routes web_routes(Api& api) {
  HttpServer::Routes routes = page_routes();
  routes["/v1/join"] = {"POST", [&api](const HttpServer::Request& request) { return join(api, request); }};
  return routes;
}

}  // namespace reckon
