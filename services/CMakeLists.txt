reckon_module(common LINKS reckon_lab reckon_placement reckon_stubs PkgConfig::Uv PkgConfig::Microhttpd cpp-jwt::cpp-jwt
              nlohmann_json::nlohmann_json prometheus-cpp::core spdlog::spdlog tomlplusplus::tomlplusplus)
reckon_module(websocket LINKS reckon_common OpenSSL::SSL wslay http_parser)
reckon_module(zone LINKS reckon_websocket)
reckon_module(matchmaker LINKS reckon_common gRPC::grpc++_reflection PkgConfig::Hiredis)
reckon_module(swarm LINKS reckon_common)
reckon_module(cli EXCEPT cli/main.cpp cli/subcommand.cpp cli/allocator.cpp
              LINKS reckon_zone reckon_matchmaker reckon_swarm)

# Link this and a game, which defines reckon::server_game(), to get that game's server program.
add_library(reckon_main OBJECT cli/main.cpp cli/subcommand.cpp)
add_library(Reckon::main ALIAS reckon_main)
target_link_libraries(reckon_main PUBLIC reckon_cli CLI11::CLI11)
if(RECKON_JEMALLOC)
  target_sources(reckon_main PRIVATE cli/allocator.cpp)
  target_link_libraries(reckon_main PUBLIC PkgConfig::Jemalloc)
endif()
target_compile_definitions(reckon_main PRIVATE RECKON_VERSION="${PROJECT_VERSION}")
