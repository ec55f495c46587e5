# reckon_module(NAME [EXCEPT files...] LINKS targets...): a library of the sources in the folder NAME and below it.
#
# Its include root holds that one folder, so only a target that links it can include "NAME/...".
function(reckon_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cpp)
  list(REMOVE_ITEM sources "" ${arg_EXCEPT})
  if(sources)
    add_library(reckon_${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(reckon_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  # Windows gives symbolic links only to administrators, so there the layers go unchecked.
  set(root ${CMAKE_CURRENT_SOURCE_DIR})
  if(NOT CMAKE_HOST_WIN32)
    set(root ${CMAKE_CURRENT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${root})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${root}/${name} SYMBOLIC)
  endif()
  target_include_directories(reckon_${name} ${scope} $<BUILD_INTERFACE:${root}>)
  target_link_libraries(reckon_${name} ${scope} ${arg_LINKS})
endfunction()
