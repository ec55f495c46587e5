cmake_minimum_required(VERSION 3.25)
project(Outpost LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(Reckon 1.1 REQUIRED)
endif()

file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp)
reckon_add_game(outpost INCLUDES .. PROTOS outpost.proto LEVELS ${CMAKE_BINARY_DIR}/levels/outpost.glb
  SHARED definition.cpp game.cpp
  SERVER server.cpp trooper.cpp ${rules})
if(NOT TARGET outpost_server)
  return()
endif()

find_package(Bullet REQUIRED)
find_path(Recast_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(Recast_LIBRARY Recast REQUIRED)
find_library(Detour_LIBRARY Detour REQUIRED)
target_include_directories(outpost_server SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS} ${Recast_INCLUDE_DIR})
target_link_libraries(outpost_server PRIVATE ${BULLET_DYNAMICS_LIBRARY} ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY}
                      ${Recast_LIBRARY} ${Detour_LIBRARY})

# The level's script, and the page.
add_subdirectory(web)
add_dependencies(outpost_server outpost_level)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  include(GoogleTest)
  file(GLOB tests CONFIGURE_DEPENDS test/*.cpp)
  add_executable(outpost_tests ${tests})
  target_link_libraries(outpost_tests PRIVATE outpost_server Reckon::testing GTest::gmock_main)
  target_compile_options(outpost_tests PRIVATE -O0)
  set(settings --config ${CMAKE_CURRENT_SOURCE_DIR}/reckon.toml)
  add_test(NAME Outpost.IsDeterministic COMMAND outpost check-determinism ${settings} --ticks 3000)
  add_test(NAME Outpost.BotsPlay COMMAND outpost lab ${settings} --bots 40 --behaviour trooper --duration 1m
                                         --link rtt=150ms,loss=2% --record bots.rec)
  add_test(NAME Outpost.TheirPlayReplays COMMAND outpost replay bots.rec)
  set_tests_properties(Outpost.BotsPlay PROPERTIES FIXTURES_SETUP bots PASS_REGULAR_EXPRESSION "40 connected, 0 dropped")
  set_tests_properties(Outpost.TheirPlayReplays PROPERTIES FIXTURES_REQUIRED bots)
  gtest_discover_tests(outpost_tests DISCOVERY_MODE PRE_TEST)
endif()
