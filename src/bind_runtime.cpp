// The binding through which tests read the limits of control groups that they have made up.
#include <string>
#include <vector>

#include "runtime/cgroup.h"
#include "runtime/threads.h"

// Bytes of memory, cores, and the default number of threads.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_limits(const std::string& root) {
  return {princax::cgroup_memory_bytes(root), princax::cgroup_cores(root),
          static_cast<double>(princax::default_thread_count(root))};
}
