#include "websocket/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <cstring>
#include <utility>

#include "os/failure.h"
#include "os/log.h"

namespace reckon {
namespace {

Error tls_error(const std::string& what) {
  const unsigned long code = ERR_get_error();
  const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return {what + ": " + (reason != nullptr ? reason : "unknown error")};
}

}  // namespace

TlsIdentity::TlsIdentity(std::string certificate_file, std::string key_file)
    : certificate_file_(std::move(certificate_file)), key_file_(std::move(key_file)), read_at_(stamps()) {
  if (const Problem problem = load()) throw UsageError(problem->message);
}

TlsIdentity::Stamps TlsIdentity::stamps() const {
  std::error_code ignored;
  return {std::filesystem::last_write_time(certificate_file_, ignored),
          std::filesystem::last_write_time(key_file_, ignored)};
}

void TlsIdentity::refresh() {
  const Stamps now = stamps();
  if (std::exchange(read_at_, now) == now) return;
  if (const Problem problem = load()) {
    log::warning("keeping the old TLS certificate", {{"cause", problem->message}});
  } else {
    log::info("read a new TLS certificate", {{"file", certificate_file_}});
  }
}

Problem TlsIdentity::load() {
  ERR_clear_error();
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return tls_error("cannot start TLS");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  // Otherwise a key with a passphrase makes OpenSSL wait at the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file_.c_str()) != 1) {
    return tls_error("cannot use " + certificate_file_ + " as a PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file_.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return tls_error("cannot use " + key_file_ + " as the certificate's PEM key");
  }
  context_ = context;
  return std::nullopt;
}

TlsStream::TlsStream(const TlsIdentity& identity, std::vector<uint8_t>& outgoing)
    : ssl_(SSL_new(identity.context()), SSL_free), outgoing_(outgoing) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(ssl_.get());
}

TlsStream::Status TlsStream::decrypt(Bytes incoming, std::vector<uint8_t>& plain) {
  ERR_clear_error();
  BIO_write(SSL_get_rbio(ssl_.get()), incoming.data(), static_cast<int>(incoming.size()));
  std::array<uint8_t, 4096> piece;
  int size = 0;
  while ((size = SSL_read(ssl_.get(), piece.data(), piece.size())) > 0) {
    plain.insert(plain.end(), piece.begin(), piece.begin() + size);
  }
  const int error = SSL_get_error(ssl_.get(), size);
  collect();
  if (error == SSL_ERROR_WANT_READ) return Status::kOpen;
  return error == SSL_ERROR_ZERO_RETURN ? Status::kClosed : Status::kBroken;
}

void TlsStream::encrypt(Bytes plain) {
  SSL_write(ssl_.get(), plain.data(), static_cast<int>(plain.size()));
  collect();
}

void TlsStream::collect() {
  BIO* source = SSL_get_wbio(ssl_.get());
  const size_t size = BIO_ctrl_pending(source);
  outgoing_.resize(outgoing_.size() + size);
  BIO_read(source, outgoing_.data() + outgoing_.size() - size, static_cast<int>(size));
}

}  // namespace reckon
