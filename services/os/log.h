// Structured logs: one JSON object a line, on standard error. Logging never blocks: if the reader of standard error
// falls behind, the oldest lines are dropped.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <variant>

namespace reckon::log {

enum class Level : uint8_t { kInfo, kWarning, kError };
using Fields = std::initializer_list<std::pair<const char*, std::variant<std::string, int64_t>>>;

void set_level(Level least);
void write(Level level, const char* message, Fields fields);
/// Waits a moment at most for what is queued to be written.
void flush();
/// Writes out what is queued. Nothing may be logged afterwards.
void finish();

inline void info(const char* message, Fields fields = {}) { write(Level::kInfo, message, fields); }
inline void warning(const char* message, Fields fields = {}) { write(Level::kWarning, message, fields); }
inline void error(const char* message, Fields fields = {}) { write(Level::kError, message, fields); }

}  // namespace reckon::log
