# reckon_layer_test(NAME HEADER ALLOWED FORBIDDEN): code of the target ALLOWED can include it, and of FORBIDDEN cannot.
function(reckon_layer_test name header allowed forbidden)
  set(flags ${PROJECT_BINARY_DIR}/standalone)
  add_test(NAME Layers.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/only_one_includes.sh ${CMAKE_CXX_COMPILER} ${header}
                                       ${flags}/${allowed}.flags ${flags}/${forbidden}.flags)
endfunction()

reckon_layer_test(PlacementCannotIncludeTheFleet fleet/roster.h reckon_zone reckon_placement)
reckon_layer_test(TheZoneServerCannotIncludeTheLab lab/network/link.h reckon_swarm reckon_zone)
reckon_layer_test(AGameCannotIncludeTheAuthority authority/stats.h reckon_fleet arena_server)
reckon_layer_test(TheClientCannotIncludeTheAuthority authority/stats.h reckon_lab reckon_client)
reckon_layer_test(ALibraryCannotIncludeAService os/failure.h reckon_zone reckon_lab)
