#include "transport/sodium_cipher.h"

#include <sodium.h>

#include <cstdlib>

namespace reckon {
namespace {

class SodiumCipher final : public Cipher {
 public:
  SodiumCipher() {
    if (sodium_init() < 0) std::abort();
  }

  void seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce, const Key& key) const override {
    assert(sealed.size() == plain.size() + kTagBytes);
    const auto encrypt =
        is_extended(nonce) ? crypto_aead_xchacha20poly1305_ietf_encrypt : crypto_aead_chacha20poly1305_ietf_encrypt;
    encrypt(sealed.data(), nullptr, plain.data(), plain.size(), associated.data(), associated.size(), nullptr,
            nonce.data(), key.data());
  }

  [[nodiscard]] bool open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                          const Key& key) const override {
    assert(sealed.size() == plain.size() + kTagBytes);
    const auto decrypt =
        is_extended(nonce) ? crypto_aead_xchacha20poly1305_ietf_decrypt : crypto_aead_chacha20poly1305_ietf_decrypt;
    return decrypt(plain.data(), nullptr, nullptr, sealed.data(), sealed.size(), associated.data(), associated.size(),
                   nonce.data(), key.data()) == 0;
  }

 private:
  static bool is_extended(Bytes nonce) { return nonce.size() == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES; }
};

}  // namespace

const Cipher& sodium_cipher() {
  static const SodiumCipher cipher;
  return cipher;
}

}  // namespace reckon
