find_package(GTest REQUIRED)
include(GoogleTest)

add_library(reckon_rig STATIC support/rig.cpp)
target_include_directories(reckon_rig PUBLIC .)
target_link_libraries(reckon_rig PUBLIC reckon_lab arena_server)
reckon_module(support EXCEPT support/rig.cpp LINKS reckon_matchmaker reckon_websocket reckon_rig)
add_subdirectory(fuzz)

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
list(FILTER sources EXCLUDE REGEX ^cluster/)
reckon_test(reckon_tests ${sources})
target_link_libraries(reckon_tests PRIVATE reckon_c reckon_fuzz_targets)
target_compile_definitions(reckon_tests PRIVATE RECKON_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(reckon_tests reckon)
set_target_properties(reckon_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  set(group core)
  if(folder MATCHES "^(e2e|placement|services|websocket)$")
    set(group services)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

reckon_test(allocation_test fleet/allocation_test.cpp support/heap/counting_heap.cpp)

# The whole cluster on virtual time. It needs none of the services, and runs long enough to be worth optimising.
file(GLOB sources CONFIGURE_DEPENDS cluster/*.cpp)
add_executable(cluster_tests ${sources} support/test_game.cpp support/heap/counting_heap.cpp)
target_include_directories(cluster_tests PRIVATE .)
target_link_libraries(cluster_tests PRIVATE reckon_lab arena_server GTest::gmock_main)
target_compile_options(cluster_tests PRIVATE -Og)
gtest_discover_tests(cluster_tests DISCOVERY_MODE PRE_TEST)

add_subdirectory(bench)
