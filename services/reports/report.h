#pragma once

#include <nlohmann/json.hpp>

#include "lab/figures/measurements.h"

namespace reckon {

/// The keys of `--report` that the swarm and the lab share.
nlohmann::ordered_json to_report(const RunResult& result);
/// `{"p50", "p99"}`.
nlohmann::ordered_json to_report(const Distribution& distribution);
/// To six digits, which is more than any measurement here has.
double rounded(double value);

/// The same figures, for a person.
std::string to_summary(const RunResult& result);

}  // namespace reckon
