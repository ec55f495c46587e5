# reckon_module(NAME [EXCEPT files...] LINKS targets...): a static library of the sources in the folder NAME.
function(reckon_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "EXCEPT;LINKS")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.cpp)
  list(REMOVE_ITEM sources "" ${arg_EXCEPT})
  add_library(reckon_${name} STATIC ${sources})
  target_include_directories(reckon_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(reckon_${name} PUBLIC ${arg_LINKS})
endfunction()
