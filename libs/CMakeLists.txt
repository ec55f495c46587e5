# Each links only what stands above it, and none does I/O.
add_library(reckon_wire INTERFACE)
target_include_directories(reckon_wire INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

reckon_module(transport EXCEPT transport/sodium_cipher.cpp LINKS reckon_wire)
add_library(reckon_sodium STATIC transport/sodium_cipher.cpp)
target_link_libraries(reckon_sodium PUBLIC reckon_transport PkgConfig::Sodium)

# A game sees these headers and no others.
add_library(reckon_game STATIC game/math.cpp game/settings.cpp)
target_include_directories(reckon_game PUBLIC game/include)
# A fused multiply-add rounds differently, and prediction needs the same bits on every platform.
target_compile_options(reckon_game PUBLIC -ffp-contract=off -fno-math-errno)

reckon_module(protocol LINKS reckon_transport reckon_game)
reckon_module(authority LINKS reckon_protocol)
reckon_module(client LINKS reckon_protocol)
target_compile_options(reckon_client PRIVATE -fno-exceptions)
reckon_module(fleet LINKS reckon_authority)
reckon_module(placement LINKS reckon_authority reckon_sodium reckon_messages fmt::fmt)
reckon_module(lab LINKS reckon_fleet reckon_client fmt::fmt)
