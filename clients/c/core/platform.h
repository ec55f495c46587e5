// What the core of the C API needs from the platform that it is built for.
#pragma once

#include "transport/crypto.h"

namespace reckon::c_api {

const Cipher& platform_cipher();

}  // namespace reckon::c_api
