#pragma once

#include <functional>
#include <string>

namespace reckon {

/// Runs `work` in a copy of this process, and returns what it returns. That is empty if the copy crashes, or takes over
/// a second of CPU. The copy has only this thread, so `work` must take no lock that another might hold.
std::string run_in_child(const std::function<std::string()>& work);

}  // namespace reckon
