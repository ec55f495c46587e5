// The list of faults that operators see.
#pragma once

#include "placement/refusal.h"
#include "placement/store/fault_tables.h"

namespace reckon {

/// Oldest first.
std::vector<v1::Fault> read_faults(Store& store, Time now);
Answer<v1::Fault> find_fault(Store& store, const std::string& field, const std::string& id, Time now);

/// Adds it to the transaction. Old faults that set no state aside make room for it.
void write_fault(Store& store, v1::Fault& fault, const std::string& recording, Transaction& transaction, Time now);
void erase_fault(const std::string& id, Transaction& transaction);

}  // namespace reckon
