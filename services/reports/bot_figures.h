// What bots measured, as workers send it and the matchmaker merges it.
#pragma once

#include "lab/figures/measurements.h"
#include "reckon/v1/load_test.pb.h"

namespace reckon {

v1::BotFigures to_message(const RunResult& result);
/// Adds the figures of other bots, which ran at the same time.
void merge(RunResult& total, const v1::BotFigures& figures);

}  // namespace reckon
