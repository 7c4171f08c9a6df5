#include "cgroup.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

namespace princax {
namespace {

// Each line of /proc/self/cgroup is "id:controllers:path", with no controllers in version 2. A
// container may see its own group at the mount point itself, so the folders below need not exist.
std::vector<std::string> group_folders(const std::string& root, const std::string& controller) {
  std::vector<std::string> folders;
  std::ifstream lines(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, path)) {
    std::string mount = root + "/sys/fs/cgroup";
    if (!controllers.empty()) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      mount += "/" + controller;
    }
    path += '/';
    for (size_t end = 0; end < path.size(); ++end) {
      if (path[end] == '/') folders.push_back(mount + path.substr(0, end + 1));
    }
  }
  return folders;
}

// "No limit" is written as "max" or -1, or the file is absent.
double read_limit(std::ifstream& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : HUGE_VAL;
}

// The microseconds of CPU time that a group may use, over those of the period.
double read_cores(std::ifstream& quota_file, std::ifstream& period_file) {
  const double quota = read_limit(quota_file);
  const double period = read_limit(period_file);
  return std::isfinite(period) ? quota / period : HUGE_VAL;
}

}  // namespace

double cgroup_memory_bytes(const std::string& root) {
  double bytes = HUGE_VAL;
  for (const std::string& folder : group_folders(root, "memory")) {
    std::ifstream version_1(folder + "memory.limit_in_bytes");
    std::ifstream version_2(folder + "memory.max");
    bytes = std::min({bytes, read_limit(version_1), read_limit(version_2)});
  }
  return bytes;
}

double cgroup_cores(const std::string& root) {
  double cores = HUGE_VAL;
  for (const std::string& folder : group_folders(root, "cpu")) {
    std::ifstream quota(folder + "cpu.cfs_quota_us");
    std::ifstream period(folder + "cpu.cfs_period_us");
    std::ifstream both(folder + "cpu.max");
    cores = std::min({cores, read_cores(quota, period), read_cores(both, both)});
  }
  return cores;
}

}  // namespace princax
