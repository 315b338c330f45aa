#include <gmock/gmock.h>

#include <filesystem>
#include <map>

#include "base/native/cgroup.h"
#include "base/native/shared_library.h"
#include "support/errors.h"
#include "support/files.h"

namespace workings {
namespace {

// `groups` is /proc/self/cgroup, and the files' names start from /sys/fs/cgroup.
std::pair<double, double> cores_and_bytes(const std::string& groups,
                                          const std::map<std::string, std::string>& files) {
  const test::TempFolder root;
  const auto write = [&](const std::string& name, const std::string& content) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, content + "\n");
  };
  write("proc/self/cgroup", groups);
  for (const auto& [name, content] : files) write("sys/fs/cgroup/" + name, content);
  const CgroupLimits limits = read_cgroup_limits(root.path());
  return {limits.cores, limits.memory_bytes};
}

TEST(Cgroup, AContainerSeesItsOwnGroupAsTheRoot) {
  EXPECT_EQ(cores_and_bytes("0::/", {{"cpu.max", "150000 100000"}, {"memory.max", "2000"}}),
            std::pair(1.5, 2000.0));
  EXPECT_EQ(cores_and_bytes("4:memory:/docker/ab12\n3:cpu,cpuacct:/docker/ab12\n0::/",
                            {{"cpu/cpu.cfs_quota_us", "100000"},
                             {"cpu/cpu.cfs_period_us", "50000"},
                             {"memory/memory.limit_in_bytes", "3000"}}),
            std::pair(2.0, 3000.0));
}

TEST(Cgroup, TheLowestLimitAmongTheAncestorsCounts) {
  EXPECT_EQ(cores_and_bytes("0::/slurm/job:7/step", {{"slurm/memory.max", "9000"},
                                                     {"slurm/cpu.max", "800000 100000"},
                                                     {"slurm/job:7/memory.max", "4000"},
                                                     {"slurm/job:7/step/memory.max", "max"},
                                                     {"slurm/job:7/step/cpu.max", "300000 100000"},
                                                     {"slurm/other/memory.max", "10"}}),
            std::pair(3.0, 4000.0));
}

TEST(Cgroup, MayHaveNoLimit) {
  const std::pair none(HUGE_VAL, HUGE_VAL);
  EXPECT_EQ(cores_and_bytes("", {}), none);
  EXPECT_EQ(cores_and_bytes("0::/", {{"cpu.max", "max 100000"}, {"memory.max", "max"}}), none);
  EXPECT_EQ(cores_and_bytes("1:cpu:/",
                            {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}),
            none);
}

TEST(SharedLibrary, IsFoundInAFolderOutsideTheLoadersPath) {
  Dl_info unwinder{};
  ASSERT_NE(dladdr(SharedLibrary("libgcc_s.so.1").find<void*>("_Unwind_Resume"), &unwinder), 0);
  const test::TempFolder folder;
  std::filesystem::copy_file(unwinder.dli_fname, folder.path("libhidden.so"));
  EXPECT_THAT(test::error_of([] { const SharedLibrary absent("libhidden.so"); }),
              testing::HasSubstr("libhidden.so"));
  EXPECT_NE(SharedLibrary("libhidden.so", folder.path()).find<void*>("_Unwind_Resume"), nullptr);
}

}  // namespace
}  // namespace workings
