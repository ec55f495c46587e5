cmake_minimum_required(VERSION 3.25)
project(Reckon VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(RECKON_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RECKON_JEMALLOC "Give the server program jemalloc, on huge pages" ON)

# Most of a file's compile and lint time goes on its headers, so a folder's files are compiled together.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target's files in batches")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 14)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
                    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(Sodium REQUIRED IMPORTED_TARGET libsodium)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(libs)
add_subdirectory(services)
add_subdirectory(games/arena)

if(RECKON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
