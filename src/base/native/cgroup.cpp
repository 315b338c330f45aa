#include "base/native/cgroup.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/strings.h"

namespace workings {
namespace {

// A group without a limit has "max" or -1 in the file, or lacks the file.
double limit_in(std::istream&& file) {
  double limit = 0;
  return file >> limit && limit > 0 ? limit : HUGE_VAL;
}

double cores_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  const bool is_set = std::ifstream(group / "cpu.max") >> quota >> period ||
                      (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                       std::ifstream(group / "cpu.cfs_period_us") >> period);
  return is_set && quota > 0 ? quota / period : HUGE_VAL;
}

// A container may have its own group mounted as the root, so the folders below need not exist.
void add_ancestors(const std::filesystem::path& mount, std::filesystem::path group,
                   CgroupLimits& limits) {
  for (;; group = group.parent_path()) {
    const std::filesystem::path folder = mount / group;
    limits.cores = std::min(limits.cores, cores_in(folder));
    for (const char* name : {"memory.max", "memory.limit_in_bytes"})
      limits.memory_bytes = std::min(limits.memory_bytes, limit_in(std::ifstream(folder / name)));
    if (group.empty()) return;
  }
}

}  // namespace

CgroupLimits read_cgroup_limits(const std::string& root) {
  const std::filesystem::path mounts = root + "/sys/fs/cgroup";
  CgroupLimits limits;
  // Each line is ID:CONTROLLERS:PATH. Version 2 lists no controller, and has one mount for all.
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const std::filesystem::path group = std::filesystem::path(path).relative_path();
    if (controllers.empty()) add_ancestors(mounts, group, limits);
    for (const std::string& controller : split(controllers, ',')) {
      if (controller == "cpu" || controller == "memory")
        add_ancestors(mounts / controller, group, limits);
    }
  }
  return limits;
}

}  // namespace workings
