// Outages of the control plane and of the network, with real processes. Each says what must hold afterwards.
#pragma once

#include <string>

namespace reckon::testing {

/// Runs those whose name has `only` in it, `jobs` at a time, and prints what each lost. False if any lost something.
bool run_outages(const std::string& only, int jobs);

}  // namespace reckon::testing
