// Tests that every kind of store must pass. The program that links a kind instantiates them for it.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <string>

#include "placement/store/store.h"

namespace reckon::testing {

struct StoreKind {
  std::string name;
  /// Makes an empty store. Whatever it needs for as long as it lives, such as a server, is left in the argument.
  std::function<std::unique_ptr<Store>(std::shared_ptr<void>&)> make;

  friend std::ostream& operator<<(std::ostream& out, const StoreKind& kind) { return out << '"' << kind.name << '"'; }
};

inline std::string name_of_kind(const ::testing::TestParamInfo<StoreKind>& info) { return info.param.name; }

class OnEachStore : public ::testing::TestWithParam<StoreKind> {
 protected:
  std::unique_ptr<Store> store() { return GetParam().make(server_); }

 private:
  std::shared_ptr<void> server_;
};

}  // namespace reckon::testing
