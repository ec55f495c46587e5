// What the C API's core needs of a browser. The cipher is imported from src/cipher.ts.
#include "core/platform.h"

#define RECKON_IMPORT(name) __attribute__((import_module("cipher"), import_name(name)))

extern "C" {
RECKON_IMPORT("seal")
void imported_seal(uint8_t* sealed, const uint8_t* plain, size_t plain_size, const uint8_t* associated,
                   size_t associated_size, const uint8_t* nonce, size_t nonce_size, const uint8_t* key);
RECKON_IMPORT("open")
int imported_open(uint8_t* plain, const uint8_t* sealed, size_t plain_size, const uint8_t* associated,
                  size_t associated_size, const uint8_t* nonce, size_t nonce_size, const uint8_t* key);
}

namespace reckon::c_api {
namespace {

class ImportedCipher final : public Cipher {
 public:
  void seal(MutableBytes sealed, Bytes plain, Bytes associated, Bytes nonce, const Key& key) const override {
    imported_seal(sealed.data(), plain.data(), plain.size(), associated.data(), associated.size(), nonce.data(),
                  nonce.size(), key.data());
  }

  [[nodiscard]] bool open(MutableBytes plain, Bytes sealed, Bytes associated, Bytes nonce,
                          const Key& key) const override {
    return imported_open(plain.data(), sealed.data(), plain.size(), associated.data(), associated.size(), nonce.data(),
                         nonce.size(), key.data()) != 0;
  }
};

}  // namespace

const Cipher& platform_cipher() {
  static const ImportedCipher cipher;
  return cipher;
}

}  // namespace reckon::c_api
