# What clients link.
add_library(arena_shared STATIC game.cpp map.cpp)
target_include_directories(arena_shared PUBLIC ..)
target_link_libraries(arena_shared PUBLIC reckon_game)

add_library(arena_server STATIC rules.cpp fighter.cpp server.cpp)
target_link_libraries(arena_server PUBLIC arena_shared)

add_executable(reckon $<TARGET_OBJECTS:reckon_main>)
target_link_libraries(reckon PRIVATE reckon_main arena_server)
