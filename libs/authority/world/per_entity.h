#pragma once

#include <vector>

#include "authority/world/entities.h"

namespace reckon {

/// A value for each entity, kept beside the table of entities. An entity that has not been given one has the default.
template <class T>
class PerEntity {
 public:
  T& operator[](const EntityRecord& record) {
    if (record.index >= rows_.size()) rows_.resize(record.index + 1);
    Row& row = rows_[record.index];
    if (row.id != record.entity.id) row = {record.entity.id};
    return row.value;
  }

  [[nodiscard]] const T& of(const EntityRecord& record) const {
    const bool has_one = record.index < rows_.size() && rows_[record.index].id == record.entity.id;
    return has_one ? rows_[record.index].value : default_;
  }

 private:
  struct Row {
    EntityId id{};
    T value{};
  };

  std::vector<Row> rows_;
  T default_{};
};

}  // namespace reckon
