#include "net/certificate.h"

#include <gnutls/abstract.h>

#include <array>

#include "os/failure.h"
#include "os/files.h"
#include "os/log.h"

namespace reckon {
namespace {

gnutls_datum_t datum_of(std::string& text) {
  return {reinterpret_cast<unsigned char*>(text.data()), static_cast<unsigned>(text.size())};
}

/// Zero, or why the two cannot be used together.
int check_pair(const gnutls_datum_t& chain, const gnutls_datum_t& key) {
  gnutls_certificate_credentials_t credentials = nullptr;
  if (const int status = gnutls_certificate_allocate_credentials(&credentials); status < 0) return status;
  const int status = gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
  gnutls_certificate_free_credentials(credentials);
  return status;
}

}  // namespace

class Certificate::Version {
 public:
  Version(const CertificateFiles& files, std::string chain, std::string key) : text(chain + key) {
    const gnutls_datum_t chain_pem = datum_of(chain);
    const gnutls_datum_t key_pem = datum_of(key);
    const auto check = [&](int status) {
      if (status < 0) throw UsageError(files.chain + " and " + files.key + ": " + gnutls_strerror(status));
    };
    check(check_pair(chain_pem, key_pem));
    gnutls_privkey_t raw = nullptr;
    check(gnutls_privkey_init(&raw));
    key_.reset(raw);
    check(gnutls_privkey_import_x509_raw(raw, &key_pem, GNUTLS_X509_FMT_PEM, nullptr, 0));
    length_ = chain_.size();
    check(gnutls_pcert_list_import_x509_raw(chain_.data(), &length_, &chain_pem, GNUTLS_X509_FMT_PEM, 0));
  }
  ~Version() {
    for (unsigned i = 0; i < length_; ++i) gnutls_pcert_deinit(&chain_[i]);
  }
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  Parsed parsed() { return {chain_.data(), length_, key_.get()}; }

  const std::string text;

 private:
  std::array<gnutls_pcert_st, 16> chain_{};
  unsigned length_ = 0;
  std::unique_ptr<gnutls_privkey_st, decltype(&gnutls_privkey_deinit)> key_{nullptr, gnutls_privkey_deinit};
};

Certificate::Certificate(CertificateFiles files) : files_(std::move(files)) { reread(); }
Certificate::~Certificate() = default;

void Certificate::reread() {
  const std::string chain = read_text_or_throw(files_.chain, kMaxSettingsFileBytes);
  const std::string key = read_text_or_throw(files_.key, kMaxSettingsFileBytes);
  if (versions_.empty() || versions_.back().text != chain + key) versions_.emplace_back(files_, chain, key);
}

Certificate::Parsed Certificate::current(Time now) {
  const std::lock_guard lock(mutex_);
  if (now - read_at_ >= kRereadInterval) {
    read_at_ = now;
    try {
      reread();
    } catch (const UsageError& error) {
      log::warning("keeping the last good certificate", {{"cause", error.what()}});
    }
  }
  return versions_.back().parsed();
}

}  // namespace reckon
