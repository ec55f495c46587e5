#pragma once

#include <string_view>
#include <vector>

#include "reckon/result.h"
#include "transport/crypto.h"

namespace reckon {

enum class KeyUse : uint8_t {
  /// Seals connect tokens.
  kToken,
  /// Proves that a caller is a zone server, a studio's backend, an operator, a player or a swarm worker.
  kFleet,
  kBackend,
  kAdmin,
  kPlayer,
  kWorker,
};
std::string_view to_string(KeyUse use);

struct NamedKey {
  KeyUse use{};
  std::string id;
  Key secret{};
};

/// A key file: lines of `use id secret`. Of several keys with one use, the first signs and all are accepted.
class KeyRing {
 public:
  /// One key of every use.
  static KeyRing generate(Entropy& entropy);
  /// Lines end with LF. Errors start with the line, and never repeat what is on it.
  static Result<KeyRing> parse(std::string_view text);
  /// Or a UsageError.
  static KeyRing load(const std::string& path);

  /// Only the keys that `role` needs: matchmaker, zone, backend, swarm or admin. Or a UsageError.
  [[nodiscard]] KeyRing for_role(const std::string& role) const;
  /// The next file of a rotation. `step` is add (a second key of each use), promote (it signs) or retire (the other
  /// goes). Or a UsageError.
  [[nodiscard]] KeyRing rotated(const std::string& step, Entropy& entropy) const;
  [[nodiscard]] std::string to_text() const;

  [[nodiscard]] const std::vector<NamedKey>& keys() const { return keys_; }
  [[nodiscard]] std::vector<NamedKey> all(KeyUse use) const;
  /// The one that signs, or a UsageError.
  [[nodiscard]] NamedKey first(KeyUse use) const;

 private:
  std::vector<NamedKey> keys_;
  std::string source_ = "the key file";
};

}  // namespace reckon
