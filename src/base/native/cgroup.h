#pragma once

#include <cmath>
#include <string>

namespace workings {

// What Docker, Kubernetes, Slurm and systemd allow a process. Infinite where they set no limit.
struct CgroupLimits {
  double cores = HUGE_VAL;  // the CPU quota, which may be a fraction
  double memory_bytes = HUGE_VAL;
};

// The lowest limits of this process's control groups and their ancestors, in cgroup v1 or v2.
// `root` is the folder that holds proc and sys.
CgroupLimits read_cgroup_limits(const std::string& root = "/");

}  // namespace workings
