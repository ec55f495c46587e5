#pragma once

#include "transport/crypto.h"

namespace reckon {

/// The cipher on libsodium. It is a target of its own, so that a platform without libsodium can bring another.
const Cipher& sodium_cipher();

}  // namespace reckon
