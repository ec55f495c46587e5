#include "authority/world/parts.h"

namespace reckon {

const Parts::Part* Parts::find(PartId id) const {
  const auto found = std::ranges::find(parts_, id, &Part::id);
  return found == parts_.end() ? nullptr : &*found;
}

size_t Parts::size_with(PartId id, size_t bytes) const {
  const Part* part = find(id);
  return part != nullptr ? size_ - part->value->size() + bytes : size_ + kOverheadBytes + bytes;
}

void Parts::put(PartId id, Bytes bytes, uint64_t version) {
  size_ = size_with(id, bytes.size());
  version_ = std::max(version_, version);
  auto part = std::ranges::lower_bound(parts_, id, {}, &Part::id);
  if (part == parts_.end() || part->id != id) part = parts_.insert(part, {id});
  *part = {id, version, std::make_shared<std::vector<uint8_t>>(bytes.begin(), bytes.end()), hash_of(bytes)};
}

void Parts::save(uint64_t since, SavedParts& saved) const {
  for (const Part& part : parts_) {
    if (part.version <= since) continue;
    v1::SavedPart& each = *saved.Add();
    each.set_id(static_cast<uint32_t>(part.id));
    each.set_version(part.version);
    each.mutable_value()->assign(reinterpret_cast<const char*>(part.value->data()), part.value->size());
  }
}

void Parts::load(const SavedParts& saved, bool is_whole) {
  std::erase_if(parts_, [&](const Part& part) {
    const bool goes = is_whole && std::ranges::count(saved, static_cast<uint32_t>(part.id), &v1::SavedPart::id) == 0;
    if (goes) size_ -= kOverheadBytes + part.value->size();
    return goes;
  });
  for (const v1::SavedPart& each : saved) {
    const auto id = static_cast<PartId>(each.id());
    const bool is_sound =
        each.version() > 0 && each.version() < INT64_MAX && each.value().size() <= ZoneAccess::kMaxPartBytes;
    if (is_sound && (find(id) == nullptr || find(id)->version != each.version()))
      put(id, bytes_of(each.value()), each.version());
  }
  version_ = parts_.empty() ? 0 : std::ranges::max_element(parts_, {}, &Part::version)->version;
}

}  // namespace reckon
