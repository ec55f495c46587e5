find_package(GTest REQUIRED)
include(GoogleTest)

reckon_module(support LINKS reckon_matchmaker reckon_websocket arena_server)

function(reckon_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE reckon_support GTest::gmock_main)
  # Optimising the tests' own code takes far longer than running it.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
# It replaces operator new, so it is a program of its own.
list(REMOVE_ITEM sources fleet/allocation_test.cpp)
reckon_test(reckon_tests ${sources})
target_link_libraries(reckon_tests PRIVATE reckon_c)
add_dependencies(reckon_tests reckon)
set_target_properties(reckon_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()

reckon_test(allocation_test fleet/allocation_test.cpp support/heap/counting_heap.cpp)

add_subdirectory(bench)
