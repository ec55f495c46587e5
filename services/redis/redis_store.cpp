#include "redis/redis_store.h"

#include <hiredis/hiredis.h>

#include <charconv>

#include "os/system.h"

namespace reckon {
namespace {

constexpr Duration kAnswerTimeout = 500ms;
/// Redis says nothing until a script has ended, and a long transaction is many times the work of a short one.
constexpr Duration kTimeoutForEachWord = 100us;
constexpr Duration kRest = 200ms;

// Redis drops a table's keys a little after its last entry has lapsed. Only `reckon:format` stays. A build that writes
// what an earlier one would misread raises it, and from then on the earlier one neither reads nor writes.
constexpr const char* kScript = R"lua(
local operation, now, at = ARGV[1], tonumber(ARGV[2]), 2
local function take() at = at + 1; return ARGV[at] end

local format = redis.call('GET', 'reckon:format')
if format and format ~= '1' then
  return redis.error_reply('ERR the store is in format ' .. format ..
                           ', and this build knows only format 1: run a newer Reckon, or give this one an empty store')
end

local opened = {}
local function open(name)
  local key = 'reckon:v1:' .. name
  while not opened[key] do
    local lapsed = redis.call('ZRANGEBYSCORE', key .. '|until', '-inf', now, 'LIMIT', 0, 1000)
    opened[key] = #lapsed < 1000
    if #lapsed > 0 then
      redis.call('HDEL', key, unpack(lapsed))
      redis.call('ZREM', key .. '|until', unpack(lapsed))
    end
  end
  return key
end

-- A long table comes in pages, so that Redis can serve others in between. The answer ends with the next cursor.
if operation == 'list' then
  local key, cursor = open(take()), take()
  local whole = cursor == '0' and redis.call('HLEN', key) <= 5000
  local page = whole and {'0', redis.call('HGETALL', key)} or redis.call('HSCAN', key, cursor, 'COUNT', 2000)
  table.insert(page[2], page[1])
  return page[2]
end
if operation ~= 'commit' then
  local answers = {}
  while at < #ARGV do
    local key = open(take())
    answers[#answers + 1] = operation == 'count' and tostring(redis.call('HLEN', key)) or redis.call('HGET', key, take())
  end
  return answers
end

for _ = 1, tonumber(take()) do
  local key, field, present, value = open(take()), take(), take() == '1', take()
  if redis.call('HGET', key, field) ~= (present and value) then return 'conflict' end
end
local limits, writes = {}, {}
for _ = 1, tonumber(take()) do
  local key = open(take())
  limits[key] = tonumber(take()) - redis.call('HLEN', key)
end
while at < #ARGV do
  local write = {key = open(take()), field = take(), present = take() == '1', value = take(), deadline = take()}
  writes[#writes + 1] = write
  if write.present and limits[write.key] and redis.call('HEXISTS', write.key, write.field) == 0 then
    limits[write.key] = limits[write.key] - 1
    if limits[write.key] < 0 then return 'over' end
  end
end
if not format then redis.call('SET', 'reckon:format', '1') end
local written = {}
for _, write in ipairs(writes) do
  if write.present then
    redis.call('HSET', write.key, write.field, write.value)
    redis.call('ZADD', write.key .. '|until', write.deadline, write.field)
    written[write.key] = true
  else
    redis.call('HDEL', write.key, write.field)
    redis.call('ZREM', write.key .. '|until', write.field)
  end
end
for key in pairs(written) do
  local last = redis.call('ZRANGE', key .. '|until', -1, -1, 'WITHSCORES')[2]
  if last then
    local lifetime = string.format('%d', last - now + 10000)
    redis.call('PEXPIRE', key, lifetime)
    redis.call('PEXPIRE', key .. '|until', lifetime)
  end
end
return 'done'
)lua";

std::string milliseconds(Time time) { return std::to_string(time.time_since_epoch() / 1ms); }

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = text[i];
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
      if (end - digits.data() != 2) return std::nullopt;
      i += 2;
    }
    out += static_cast<char>(byte);
  }
  return out;
}

timeval to_timeval(Duration duration) { return {duration / 1s, duration % 1s / 1us}; }

/// A reply that is not a list is returned as a list of one.
std::vector<std::optional<std::string>> call(redisContext& context, const std::vector<std::string_view>& words) {
  std::vector<const char*> starts(words.size());
  std::vector<size_t> sizes(words.size());
  std::ranges::transform(words, starts.begin(), &std::string_view::data);
  std::ranges::transform(words, sizes.begin(), &std::string_view::size);
  const Duration timeout = kAnswerTimeout + kTimeoutForEachWord * std::ssize(words);
  if (redisSetTimeout(&context, to_timeval(timeout)) != REDIS_OK)
    throw StoreUnavailable(std::string("cannot reach Redis: ") + context.errstr);
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply*>(redisCommandArgv(&context, static_cast<int>(words.size()), starts.data(), sizes.data())),
      freeReplyObject);
  if (!reply && context.err == REDIS_ERR_IO && errno == EAGAIN)
    throw StoreUnavailable("Redis is not answering: nothing came in " + std::to_string(timeout / 1ms) + " ms");
  if (!reply) throw StoreUnavailable(std::string("Redis is not answering: ") + context.errstr);
  if (reply->type == REDIS_REPLY_ERROR) throw StoreUnavailable("Redis refused: " + std::string(reply->str, reply->len));

  const auto value_of = [](const redisReply* part) {
    return part->str == nullptr ? std::nullopt : std::optional(std::string(part->str, part->len));
  };
  if (reply->type != REDIS_REPLY_ARRAY) return {value_of(reply.get())};
  std::vector<std::optional<std::string>> values(reply->elements);
  std::transform(reply->element, reply->element + reply->elements, values.begin(), value_of);
  return values;
}

}  // namespace

Result<RedisLocation> RedisLocation::parse(std::string_view url) {
  constexpr std::string_view kScheme = "redis://";
  const Error malformed{"it must be memory, or redis://HOST:PORT with :PASSWORD@ before the host if there is one"};
  if (!url.starts_with(kScheme)) return malformed;
  url.remove_prefix(kScheme.size());
  RedisLocation location;
  if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
    const size_t colon = url.substr(0, at).find(':');
    if (colon == std::string_view::npos) return malformed;
    const auto user = percent_decoded(url.substr(0, colon));
    const auto password = percent_decoded(url.substr(colon + 1, at - colon - 1));
    if (!user || !password) return Error{"write a % in the password as %25"};
    location = {{}, *user, *password};
    url.remove_prefix(at + 1);
  }
  if (url.ends_with('/')) url.remove_suffix(1);
  const bool has_port = !url.ends_with(']') && url.find(':') != std::string_view::npos;
  const Result<HostPort> server = split_host_port(std::string(url) + (has_port ? "" : ":6379"));
  if (!server) return malformed;
  location.server = *server;
  return location;
}

void RedisStore::Closer::operator()(redisContext* context) const { redisFree(context); }

RedisStore::Connection RedisStore::connect() const {
  Connection connection;
  connection.context.reset(
      redisConnectWithTimeout(location_.server.host.c_str(), location_.server.port, to_timeval(kAnswerTimeout)));
  redisContext* context = connection.context.get();
  if (context == nullptr || context->err != 0) {
    throw StoreUnavailable(std::string("cannot reach Redis: ") + (context != nullptr ? context->errstr : "no memory"));
  }
  if (!location_.user.empty()) {
    call(*context, {"AUTH", location_.user, location_.password});
  } else if (!location_.password.empty()) {
    call(*context, {"AUTH", location_.password});
  }
  connection.script_hash = call(*context, {"SCRIPT", "LOAD", kScript}).at(0).value_or("");
  return connection;
}

RedisStore::Connection RedisStore::take_connection() {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) {
    lock.unlock();
    return connect();
  }
  Connection connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

RedisStore::Values RedisStore::run(const std::string& operation, Time now, const Words& arguments) {
  if (const std::lock_guard lock(mutex_); system_clock().now() < resting_until_) throw StoreUnavailable(last_failure_);
  if (!places_.try_acquire_for(500ms)) throw StoreUnavailable("Redis is too busy");
  const auto release = [](auto* places) { places->release(); };
  const std::unique_ptr<decltype(places_), decltype(release)> place(&places_, release);
  const Time began = system_clock().now();
  Connection connection;
  try {
    connection = take_connection();
    const std::string time = milliseconds(now);
    std::vector<std::string_view> words = {"EVALSHA", connection.script_hash, "0", operation, time};
    words.insert(words.end(), arguments.begin(), arguments.end());
    Values values = call(*connection.context, words);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(connection));
    last_answer_ = system_clock().now();
    return values;
  } catch (const StoreUnavailable& failure) {
    // A refusal, such as of a write when Redis is full, says nothing of other calls.
    if (!connection.context || connection.context->err != 0) note_failure(failure, began);
    throw;
  }
}

void RedisStore::note_failure(const StoreUnavailable& failure, Time began) {
  const std::lock_guard lock(mutex_);
  if (last_answer_ > began) return;
  // Whatever broke this connection has most likely broken the others.
  idle_.clear();
  resting_until_ = system_clock().now() + kRest;
  last_failure_ = failure.what();
}

std::optional<Time> RedisStore::time() {
  Connection connection;
  Values parts;
  try {
    connection = take_connection();
    parts = call(*connection.context, {"TIME"});
  } catch (const StoreUnavailable&) {
    // A refusal leaves the connection good.
    if (!connection.context || connection.context->err != 0) return std::nullopt;
  }
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
  std::array<uint32_t, 2> numbers{};
  if (parts.size() != numbers.size()) return std::nullopt;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::string digits = parts[i].value_or("");
    std::from_chars(digits.data(), digits.data() + digits.size(), numbers[i]);
  }
  return Time{std::chrono::seconds(numbers[0]) + std::chrono::microseconds(numbers[1])};
}

std::vector<std::optional<std::string>> RedisStore::get(const std::vector<Ref>& refs, Time now) {
  Words arguments;
  for (const Ref& ref : refs) arguments.insert(arguments.end(), {ref.table, ref.key});
  return run("get", now, arguments);
}

Store::Entries RedisStore::list(const std::string& table, Time now) {
  Entries entries;
  std::string cursor = "0";
  int pages = 0;
  do {
    Values values = run("list", now, {table, cursor});
    for (size_t i = 0; i + 1 < values.size(); i += 2)
      entries.emplace_back(std::move(*values[i]), std::move(*values[i + 1]));
    cursor = *values.back();
    ++pages;
  } while (cursor != "0");
  if (pages > 1) {
    // Pages may overlap.
    std::ranges::sort(entries);
    const auto repeats = std::ranges::unique(entries, {}, &Entries::value_type::first);
    entries.erase(repeats.begin(), repeats.end());
  }
  return entries;
}

std::vector<size_t> RedisStore::count(const std::vector<std::string>& tables, Time now) {
  const Values values = run("count", now, tables);
  std::vector<size_t> counts(values.size());
  std::ranges::transform(values, counts.begin(), [](const auto& value) { return std::stoull(*value); });
  return counts;
}

Commit RedisStore::commit(const Transaction& transaction, Time now) {
  Words arguments = {std::to_string(transaction.conditions.size())};
  const auto add_entry = [&](const Ref& ref, const std::optional<std::string>& value) {
    arguments.insert(arguments.end(), {ref.table, ref.key, value ? "1" : "0", value.value_or("")});
  };
  for (const auto& [ref, value] : transaction.conditions) add_entry(ref, value);
  arguments.push_back(std::to_string(transaction.limits.size()));
  for (const auto& [table, most] : transaction.limits) arguments.insert(arguments.end(), {table, std::to_string(most)});
  for (const auto& [ref, value, lifetime] : transaction.writes) {
    add_entry(ref, value);
    arguments.push_back(milliseconds(now + lifetime));
  }
  const std::optional<std::string> outcome = run("commit", now, arguments).at(0);
  if (outcome == "done") return Commit::kDone;
  return outcome == "over" ? Commit::kOverLimit : Commit::kConflict;
}

}  // namespace reckon
