# The C API serves one game in a program, and in reckon_tests that is the arena. This one has the bazaar's own library.
# Its files do not end in _test.cpp, which would put them in reckon_tests too.
find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/tests/support/cluster/*.cpp)
add_executable(bazaar_client_tests ${sources})
target_link_libraries(bazaar_client_tests PRIVATE bazaar_client reckon_support GTest::gmock_main)
target_compile_options(bazaar_client_tests PRIVATE -O0)
gtest_discover_tests(bazaar_client_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS clients)
