#include "auth/keys.h"

#include <fmt/format.h>

#include <map>
#include <sstream>

#include "os/base64.h"
#include "os/failure.h"
#include "os/files.h"
#include "text/units.h"

namespace reckon {
namespace {

constexpr std::array<std::string_view, 6> kUseNames = {"token", "fleet", "backend", "admin", "player", "worker"};
constexpr size_t kMaxKeys = 32;

Result<NamedKey> parse_line(std::string_view line) {
  std::istringstream words{std::string(line)};
  std::string use;
  std::string secret;
  std::string extra;
  NamedKey key;
  if (!(words >> use >> key.id >> secret) || words >> extra)
    return Error{"a key is three words: use, id and secret; a comment starts with #"};
  const auto* known = std::ranges::find(kUseNames, lower_case(use));
  if (known == kUseNames.end()) return Error{"the use is not token, fleet, backend, admin, player or worker"};
  key.use = static_cast<KeyUse>(known - kUseNames.begin());
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (key.id.size() > 32 || !std::ranges::all_of(key.id, is_plain)) {
    return Error{"the id must be at most 32 letters, digits, - and _"};
  }
  const auto bytes = from_base64(secret);
  if (!bytes || bytes->size() != key.secret.size()) return Error{"the secret is not 32 bytes in base64"};
  std::ranges::copy(*bytes, key.secret.begin());
  return key;
}

NamedKey new_key(KeyUse use, Entropy& entropy) {
  return {use, fmt::format("{:08x}", entropy.draw<uint32_t>()), entropy.draw<Key>()};
}

}  // namespace

std::string_view to_string(KeyUse use) { return kUseNames[static_cast<size_t>(use)]; }

KeyRing KeyRing::generate(Entropy& entropy) {
  KeyRing ring;
  for (size_t use = 0; use < kUseNames.size(); ++use) ring.keys_.push_back(new_key(static_cast<KeyUse>(use), entropy));
  return ring;
}

Result<KeyRing> KeyRing::parse(std::string_view text) {
  KeyRing ring;
  size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const Result<NamedKey> key = parse_line(line);
    if (!key) return Error{fmt::format("line {}: {}", number, key.error().message)};
    if (std::ranges::count(ring.keys_, key->id, &NamedKey::id) > 0) {
      return Error{fmt::format("line {}: an earlier key has the same id", number)};
    }
    if (ring.keys_.size() == kMaxKeys) return Error{fmt::format("line {}: more than {} keys", number, kMaxKeys)};
    ring.keys_.push_back(*key);
  }
  if (ring.keys_.empty()) return Error{"it holds no keys; `reckon keygen` makes a key file"};
  return ring;
}

KeyRing KeyRing::load(const std::string& path) {
  if (parse(path)) throw UsageError("--key-file: keys were given in place of their file's path");
  KeyRing ring = value_or_throw(parse(read_text_or_throw(path, kMaxSettingsFileBytes)), path);
  ring.source_ = path;
  return ring;
}

KeyRing KeyRing::for_role(const std::string& role) const {
  const std::map<std::string, std::vector<KeyUse>> needs = {
      {"matchmaker",
       {KeyUse::kToken, KeyUse::kFleet, KeyUse::kBackend, KeyUse::kAdmin, KeyUse::kPlayer, KeyUse::kWorker}},
      {"zone", {KeyUse::kToken, KeyUse::kFleet}},
      {"backend", {KeyUse::kBackend, KeyUse::kPlayer}},
      {"swarm", {KeyUse::kBackend, KeyUse::kWorker}},
      {"admin", {KeyUse::kAdmin}}};
  const auto uses = needs.find(role);
  if (uses == needs.end())
    throw UsageError("--role: " + quote(role) + " is not matchmaker, zone, backend, swarm or admin");
  KeyRing ring;
  for (const KeyUse use : uses->second) {
    const std::vector<NamedKey> keys = all(use);
    // A fleet can do without these two.
    if (keys.empty() && (use == KeyUse::kPlayer || use == KeyUse::kWorker)) continue;
    ring.keys_.push_back(first(use));
    ring.keys_.insert(ring.keys_.end(), keys.begin() + 1, keys.end());
  }
  return ring;
}

KeyRing KeyRing::rotated(const std::string& step, Entropy& entropy) const {
  if (step != "add" && step != "promote" && step != "retire") {
    throw UsageError("--rotate: " + quote(step) + " is not add, promote or retire");
  }
  KeyRing ring;
  for (size_t number = 0; number < kUseNames.size(); ++number) {
    const auto use = static_cast<KeyUse>(number);
    std::vector<NamedKey> keys = all(use);
    if (keys.empty()) continue;
    if (keys.size() != (step == "add" ? 1 : 2)) {
      throw UsageError(
          fmt::format("--rotate: the steps are add, promote and retire, and {} cannot follow a file with {} {} key{}",
                      step, keys.size(), to_string(use), keys.size() == 1 ? "" : "s"));
    }
    if (step == "add") keys.push_back(new_key(use, entropy));
    if (step == "promote") std::swap(keys[0], keys[1]);
    if (step == "retire") keys.pop_back();
    ring.keys_.insert(ring.keys_.end(), keys.begin(), keys.end());
  }
  return ring;
}

std::string KeyRing::to_text() const {
  std::string text = "# Reckon keys: use, id, secret. Keep this file secret.\n";
  for (const NamedKey& key : keys_)
    text += fmt::format("{:<7} {} {}\n", to_string(key.use), key.id, to_base64(key.secret));
  return text;
}

std::vector<NamedKey> KeyRing::all(KeyUse use) const {
  std::vector<NamedKey> found;
  std::ranges::copy_if(keys_, std::back_inserter(found), [&](const NamedKey& key) { return key.use == use; });
  return found;
}

NamedKey KeyRing::first(KeyUse use) const {
  const auto found = std::ranges::find(keys_, use, &NamedKey::use);
  if (found == keys_.end()) throw UsageError(fmt::format("{} has no {} key", source_, to_string(use)));
  return *found;
}

}  // namespace reckon
