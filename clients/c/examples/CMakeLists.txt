add_executable(duel duel.c)
target_link_libraries(duel PRIVATE arena_client m)
target_compile_options(duel PRIVATE -pedantic)
set_target_properties(duel PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF UNITY_BUILD OFF)
