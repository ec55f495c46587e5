# A studio's project, for the installed package. dev.d/sdk.sh copies the game and its test in beside this file.
cmake_minimum_required(VERSION 3.25)
project(Studio LANGUAGES CXX)

find_package(Reckon 1.0 REQUIRED)
find_package(GTest REQUIRED)
add_subdirectory(bazaar)

add_executable(rule_tests trade_test.cpp)
target_link_libraries(rule_tests PRIVATE bazaar_server Reckon::testing GTest::gtest_main)
