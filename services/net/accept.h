// Every listener accepts through here, so that a process that is out of descriptors can still answer its probes.
#pragma once

#include <cstdint>

namespace reckon {

/// Whether a connection may have one of the few descriptors that the process holds back.
enum class Spares : uint8_t { kLeave, kUse };

/// Holds the spares back from now on.
void keep_spare_descriptors();
/// As accept4(), for a socket that does not block. Spares are taken back first, so no other listener comes by them.
int accept_connection(int listener, Spares spares);
/// How many times a connection was waiting, and no ordinary descriptor was free.
uint64_t descriptor_shortages();

}  // namespace reckon
