#include "os/backtrace.h"

#include <absl/debugging/symbolize.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <filesystem>

namespace reckon {

void Backtrace::prepare() {
  absl::InitializeSymbolizer("");
  Backtrace().capture();
}

[[gnu::noinline]] void Backtrace::capture() { count_ = backtrace(frames_.data(), static_cast<int>(frames_.size())); }

std::string Backtrace::to_text(int skipped) const {
  std::string text;
  for (int i = skipped; i < count_; ++i) {
    // All but the innermost are addresses to return to, which may lie just past the caller's end.
    const char* address = static_cast<const char*>(frames_[i]) - (i > skipped ? 1 : 0);
    std::array<char, 128> name{"?"};
    absl::Symbolize(address, name.data(), static_cast<int>(name.size()));
    Dl_info file{.dli_fname = "?"};
    dladdr(address, &file);
    text += fmt::format("{} ({}+{:#x})\n", name.data(), std::filesystem::path(file.dli_fname).filename().string(),
                        address - static_cast<const char*>(file.dli_fbase));
  }
  return text;
}

}  // namespace reckon
