#include "os/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>
#include <thread>

namespace reckon::log {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  return std::array{spdlog::level::info, spdlog::level::warn, spdlog::level::err}[static_cast<size_t>(level)];
}

spdlog::logger& logger() {
  static const std::shared_ptr<spdlog::logger> instance = [] {
    spdlog::init_thread_pool(2048, 1);
    auto made = spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("reckon");
    made->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)", spdlog::pattern_time_type::utc);
    return made;
  }();
  return *instance;
}

}  // namespace

void set_level(Level least) { logger().set_level(to_spdlog(least)); }

void write(Level level, const char* message, Fields fields) {
  nlohmann::ordered_json line = {{"message", message}};
  for (const auto& field : fields) std::visit([&](const auto& value) { line[field.first] = value; }, field.second);
  // All in ASCII, so that nobody's text can steer the terminal that shows it.
  const std::string text = line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  logger().log(to_spdlog(level), std::string_view(text).substr(1));
}

void flush() {
  logger().flush();
  // The flush is queued last, so once it has been taken, all before it is written.
  for (int naps = 0; naps < 100 && spdlog::thread_pool()->queue_size() > 0; ++naps)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void finish() { spdlog::shutdown(); }

}  // namespace reckon::log
