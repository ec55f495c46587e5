# A game that uses parts, messages, posts and each sort of field, for the tests of every layer.
reckon_add_game(bazaar INCLUDES .. PROTOS bazaar.proto
  SHARED definition.cpp game.cpp
  SERVER rules.cpp server.cpp trader.cpp)
# These stand alone so that the tests can link it beside the arena.
set_source_files_properties(definition.cpp server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
