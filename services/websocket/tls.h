#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "reckon/result.h"
#include "wire/bits.h"

namespace reckon {

/// A certificate chain and its key, from PEM files that may be replaced while the server runs.
class TlsIdentity {
 public:
  /// Or a UsageError.
  TlsIdentity(std::string certificate_file, std::string key_file);

  /// Reads the files again if they have changed. If they are unusable, the old identity stays.
  void refresh();
  [[nodiscard]] SSL_CTX* context() const { return context_.get(); }

 private:
  using Stamps = std::array<std::filesystem::file_time_type, 2>;

  [[nodiscard]] Stamps stamps() const;
  Problem load();

  std::string certificate_file_;
  std::string key_file_;
  Stamps read_at_;
  std::shared_ptr<SSL_CTX> context_;
};

/// The server's end of one TLS connection. It does no I/O: whatever must go to the other end is added to `outgoing`.
class TlsStream {
 public:
  TlsStream(const TlsIdentity& identity, std::vector<uint8_t>& outgoing);

  enum class Status : uint8_t { kOpen, kClosed, kBroken };
  /// Adds to `plain` all that can now be decrypted.
  Status decrypt(Bytes incoming, std::vector<uint8_t>& plain);
  void encrypt(Bytes plain);

 private:
  void collect();

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  std::vector<uint8_t>& outgoing_;
};

}  // namespace reckon
