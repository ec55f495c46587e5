#include "common/files.h"

#include <array>
#include <filesystem>
#include <system_error>

#include "common/failure.h"
#include "common/system.h"

namespace reckon {
namespace {

void append_utf8(std::string& out, char32_t point) {
  const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  out += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | point >> (6 * more));
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (point >> (6 * i) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) {
    return char32_t{static_cast<uint8_t>(bytes[at + (big_endian ? 0 : 1)])} << 8 |
           static_cast<uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t point = unit(at);
    if (point >> 10 == 0x36 && at + 3 < bytes.size())
      point = 0x10000 + ((point & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    append_utf8(text, point);
  }
  return text;
}

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = from_utf16(bytes, bytes[0] == '\xFE');
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  // Some Windows tools still end a file with Ctrl-Z.
  if (bytes.ends_with('\x1A')) bytes.pop_back();
  return bytes;
}

}  // namespace

std::string last_system_error() { return std::generic_category().message(errno); }

Result<std::string> read_text_file(const std::string& path, size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string bytes;
  std::array<char, 65536> block{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (bytes.size() > max_bytes) return Error{path + " is larger than " + std::to_string(max_bytes >> 20) + " MiB"};
  }
  if (!file || std::ferror(file.get()) != 0) return Error{"cannot read " + path + ": " + last_system_error()};
  return to_utf8(std::move(bytes));
}

std::string read_text_or_throw(const std::string& path, size_t max_bytes) {
  Result<std::string> text = read_text_file(path, max_bytes);
  if (!text) throw UsageError(text.error().message);
  return std::move(*text);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path_, ignored);
  if (!exists(status) || is_regular_file(status)) partial_ = path_ + "." + random_hex(6) + ".partial";
  file_.reset(std::fopen((partial_.empty() ? path_ : partial_).c_str(), "wbe"));
  if (!file_) throw UsageError("cannot write " + path_ + ": " + last_system_error());
}

OutputFile::~OutputFile() {
  if (!partial_.empty()) std::remove(partial_.c_str());
}

void OutputFile::write(std::string_view text) { std::fwrite(text.data(), 1, text.size(), file_.get()); }

void OutputFile::commit() {
  const bool written = std::fflush(file_.get()) == 0 && std::ferror(file_.get()) == 0;
  if (!written || (!partial_.empty() && std::rename(partial_.c_str(), path_.c_str()) != 0)) {
    throw Failure("cannot write " + path_ + ": " + last_system_error());
  }
}

}  // namespace reckon
