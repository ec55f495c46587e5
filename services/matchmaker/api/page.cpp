#include "matchmaker/api/page.h"

// Defined by the source that cmake/web.cmake writes, in a program that has a page. The last has no name.
extern "C" {
struct ReckonPageFile {
  const char *name, *begin, *end;
};
[[gnu::weak]] extern const ReckonPageFile reckon_page_files[];
}

namespace reckon {
namespace {

std::string content_type_of(std::string_view name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, const char*>>({
      {".html", "text/html; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".wasm", "application/wasm"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
  });
  for (const auto& [extension, type] : kTypes) {
    if (name.ends_with(extension)) return type;
  }
  return "application/octet-stream";
}

}  // namespace

HttpServer::Routes page_routes() {
  HttpServer::Routes routes;
  for (const ReckonPageFile* file = reckon_page_files; file != nullptr && file->name != nullptr; ++file) {
    const std::string name = file->name;
    routes[name == "index.html" ? "/" : "/" + name] = {
        "GET", [file](const HttpServer::Request&) {
          return HttpServer::Response{200, {file->begin, file->end}, content_type_of(file->name)};
        }};
  }
  return routes;
}

}  // namespace reckon
