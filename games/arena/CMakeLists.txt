reckon_add_game(arena PROGRAM reckon INCLUDES ..
  SHARED definition.cpp game.cpp map.cpp
  SERVER fighter.cpp rules.cpp server.cpp)
# It stands alone so that the tests can link the arena under a definition of their own.
set_source_files_properties(definition.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
