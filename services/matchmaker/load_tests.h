// One load test at a time, shared among the swarm workers. All of it is in the store, so each worker and each watcher
// may talk to any replica.
#pragma once

#include "placement/refusal.h"
#include "placement/replica.h"
#include "reckon/v1/worker.pb.h"

namespace reckon::load_tests {

/// Registers the worker, and tells it its part.
Answer<v1::ReportResponse> report(Store& store, const v1::ReportRequest& request, Time now);
/// By id.
std::vector<v1::Worker> workers(Store& store, Time now);
size_t count_workers(Store& store, Time now);

Answer<v1::LoadTest> start(Replica& replica, const v1::LoadTestPlan& plan, Time now);
/// An empty id stands for the latest.
Answer<v1::LoadTest> find(Store& store, const std::string& id, Time now);
Answer<v1::LoadTest> stop(Store& store, const std::string& id, Time now);
inline bool is_over(const v1::LoadTest& test) { return test.state() >= v1::LOAD_TEST_STATE_PASSED; }

/// Merges what the workers have reported, and moves the running test on. Call it a few times a second.
void advance(Replica& replica, Time now);

}  // namespace reckon::load_tests
