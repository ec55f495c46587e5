find_package(CLI11 REQUIRED)
find_package(civetweb REQUIRED)
find_package(cpp-jwt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(Uv REQUIRED IMPORTED_TARGET libuv)

reckon_module(common LINKS reckon_lab reckon_placement reckon_stubs PkgConfig::Uv civetweb::civetweb cpp-jwt::cpp-jwt
              nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog tomlplusplus::tomlplusplus)
reckon_module(zone LINKS reckon_common)
reckon_module(matchmaker LINKS reckon_common gRPC::grpc++_reflection)
reckon_module(swarm LINKS reckon_common)
reckon_module(cli EXCEPT cli/main.cpp LINKS reckon_zone reckon_matchmaker reckon_swarm)

# Link this and a game, which defines reckon::server_game(), to get that game's server program.
add_library(reckon_main OBJECT cli/main.cpp)
target_link_libraries(reckon_main PUBLIC reckon_cli CLI11::CLI11)
target_compile_definitions(reckon_main PRIVATE RECKON_VERSION="${PROJECT_VERSION}")
