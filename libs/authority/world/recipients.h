#pragma once

#include <cstdint>
#include <vector>

#include "protocol/model/config.h"
#include "reckon/message.h"
#include "reckon/rules.h"
#include "reckon/v1/checkpoint.pb.h"

namespace reckon {

struct detail::RecipientsAccess {
  static v1::SavedRecipients save(const Recipients& recipients);
};

/// Whether it is for that player, who stands there.
bool includes(const v1::SavedRecipients& recipients, const Entity& player, Vec3 position);
/// The cells whose players a message to several may be for.
std::vector<uint32_t> cells_of(const v1::SavedRecipients& recipients, const WorldConfig& world);

}  // namespace reckon
