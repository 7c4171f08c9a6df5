// The limits that containers, systemd and Slurm set through Linux's control groups. Each is the
// tightest among the process's own group and its ancestors, or infinite where there is none.
#pragma once

#include <string>

namespace princax {

// `root` is put before /proc and /sys, so that tests can stand in for them.
double cgroup_memory_bytes(const std::string& root = "");
double cgroup_cores(const std::string& root = "");

}  // namespace princax
