# What it takes to compile one file on its own, for dev.d/includes.sh and tests/layers. In standalone/ of the build folder:
#
#   TARGET.flags  that target's include roots and definitions, as a compiler's response file
#   targets.txt   "PATH TARGET" for each source file and its folder. Of several lines for one path, the first counts.

# Sets `out` to the libraries and programs of a folder and those below it.
function(_reckon_targets_below folder out)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    _reckon_targets_below(${child} below)
    list(APPEND targets ${below})
  endforeach()
  set(${out} ${targets} PARENT_SCOPE)
endfunction()

function(_reckon_write_flags target prefix)
  set(includes $<TARGET_PROPERTY:${target},${prefix}INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},${prefix}COMPILE_DEFINITIONS>)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/standalone/${target}.flags CONTENT
"-std=c++${CMAKE_CXX_STANDARD}
$<$<BOOL:${includes}>:'-I$<JOIN:${includes},'\n'-I>'>
$<$<BOOL:${definitions}>:'-D$<JOIN:${definitions},'\n'-D>'>
")
endfunction()

function(_reckon_describe_targets)
  # First, what another project, another compiler or a script compiles, and folders that hold only headers.
  set(lines "games/ships reckon_game" "tests/promises/game.cpp reckon_game" "clients/web reckon_c"
            "clients/web/test arena_shared" "clients/c/include reckon_c_header" "tests/services reckon_tests"
            "tests/promises/test_world.cpp reckon_testing")
  _reckon_targets_below(${PROJECT_SOURCE_DIR} targets)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL UTILITY)
      continue()
    elseif(type STREQUAL INTERFACE_LIBRARY)
      _reckon_write_flags(${target} INTERFACE_)
    else()
      _reckon_write_flags(${target} "")
    endif()
    get_property(paths TARGET ${target} PROPERTY RECKON_FOLDER)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    get_target_property(base ${target} SOURCE_DIR)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base} NORMALIZE)
      cmake_path(GET source PARENT_PATH folder)
      list(APPEND paths ${source} ${folder})
    endforeach()
    foreach(path ${paths})
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      list(APPEND lines "${path} ${target}")
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES lines)
  list(JOIN lines "\n" text)
  file(WRITE ${PROJECT_BINARY_DIR}/standalone/targets.txt "${text}\n")
endfunction()

_reckon_describe_targets()
