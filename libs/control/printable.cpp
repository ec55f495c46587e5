#include "control/printable.h"

#include <google/protobuf/stubs/common.h>
#include <algorithm>

namespace reckon {

std::string printable(std::string_view text, size_t max_bytes) {
  std::string made(text.empty() ? "?" : text.substr(0, max_bytes));
  std::ranges::replace_if(made, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7F; }, ' ');
  std::string coerced = made;
  return {google::protobuf::internal::UTF8CoerceToStructurallyValid(made, coerced.data(), '?'), made.size()};
}

}  // namespace reckon
