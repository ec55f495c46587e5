cmake_minimum_required(VERSION 3.25)
project(mygame LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Reckon 1.1 REQUIRED)
reckon_add_game(mygame INCLUDES src SHARED src/game.cpp SERVER src/rules.cpp PROTOS src/bag.proto)
# A build of the client libraries alone ends here.
if(NOT TARGET mygame_server)
  return()
endif()

if(TARGET mygame_wasm)
  add_subdirectory(page)
endif()

find_package(GTest REQUIRED)
include(GoogleTest)
enable_testing()
add_executable(mygame_tests test/rules_test.cpp)
target_link_libraries(mygame_tests PRIVATE mygame_server Reckon::testing GTest::gtest_main)
gtest_discover_tests(mygame_tests DISCOVERY_MODE PRE_TEST)

# The chart, the image's files and the clients of the Reckon that this is built with.
file(CREATE_LINK ${Reckon_DATA_DIR} ${PROJECT_BINARY_DIR}/reckon SYMBOLIC)
