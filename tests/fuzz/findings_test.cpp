// The fuzzers' seeds, and every input with which they have found a fault: found/TARGET/WHAT-IT-DID.
#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/targets.h"
#include "support/programs/process.h"

namespace reckon::fuzz {
namespace {

class Fuzzed : public ::testing::TestWithParam<std::string> {};

TEST_P(Fuzzed, InputsDoNoHarm) {
  const std::vector<Target> targets = all_targets();
  const Target& target = *std::ranges::find(targets, GetParam(), &Target::name);
  Seeds inputs = target.seeds();
  ASSERT_FALSE(inputs.empty());
  const auto found = std::filesystem::path(RECKON_TESTS_FOLDER) / "fuzz/found" / target.name;
  if (std::filesystem::exists(found)) {
    for (const auto& file : std::filesystem::directory_iterator(found))
      inputs.push_back(testing::read_file(file.path()));
  }
  for (const std::string& input : inputs) target.run(bytes_of(input));
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) names.push_back(target.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzzed, ::testing::ValuesIn(target_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace reckon::fuzz
