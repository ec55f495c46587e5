#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wire/bits.h"

namespace reckon {

std::string to_base64(Bytes bytes);
std::optional<std::vector<uint8_t>> from_base64(std::string_view text);

}  // namespace reckon
