#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "wire/time.h"

struct gnutls_pcert_st;
struct gnutls_privkey_st;

namespace reckon {

/// Paths of PEM files: a chain with the server's certificate first, and its private key.
struct CertificateFiles {
  std::string chain;
  std::string key;
};

/// A TLS server's certificate, which follows its files, so that a renewal needs no restart. Any thread may use it.
class Certificate {
 public:
  static constexpr Duration kRereadInterval = 5s;

  /// As GnuTLS takes it.
  struct Parsed {
    gnutls_pcert_st* chain = nullptr;
    unsigned chain_length = 0;
    gnutls_privkey_st* key = nullptr;
  };

  /// Or a UsageError, if the files cannot be read or do not belong together.
  explicit Certificate(CertificateFiles files);
  ~Certificate();

  /// It stays valid for as long as this does. Files that have become unusable leave the last good one in place.
  Parsed current(Time now);

 private:
  class Version;
  void reread();

  const CertificateFiles files_;
  std::mutex mutex_;
  Time read_at_;
  /// A handshake may still be using an older one.
  std::list<Version> versions_;
};

}  // namespace reckon
