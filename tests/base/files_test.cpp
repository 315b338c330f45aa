#include "base/files.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "support/errors.h"
#include "support/files.h"

namespace workings {
namespace {

namespace fs = std::filesystem;
using test::error_of;
using testing::EndsWith;

TEST(Files, ReplacingKeepsTheLinkAndThePermissions) {
  const test::TempFolder folder;
  const std::string real = folder.write("模型", "old");
  constexpr auto private_to_owner = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(real, private_to_owner);
  fs::create_symlink(real, folder.path("link"));

  const std::string content("a\0b", 3);
  write_file(folder.path("link"), content);
  EXPECT_EQ(read_file(real), content);
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(fs::status(real).permissions(), private_to_owner);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, ErrorsNameThePathAndTheCause) {
  const test::TempFolder folder;
  EXPECT_THAT(error_of([&] { read_file(folder.path("a")); }),
              EndsWith("/a: cannot read: No such file or directory"));
  EXPECT_THAT(error_of([&] { read_file(folder.path()); }), EndsWith("Is a directory"));
  EXPECT_THAT(error_of([&] { require_writable(folder.path("a/b")); }),
              EndsWith("/a/b: cannot write: No such file or directory"));
  EXPECT_THAT(error_of([&] { require_writable(folder.path()); }), EndsWith("Is a directory"));
}

TEST(Files, AReadOnlyFileIsNotWritable) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write to any file";
  const test::TempFolder folder;
  const std::string path = folder.write("model", "old");
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_THAT(error_of([&] { require_writable(path); }), EndsWith("Permission denied"));
}

TEST(Files, TheExtensionIsInLowerCase) {
  EXPECT_EQ(extension_of("a.b/Model.JSON"), ".json");
  EXPECT_EQ(extension_of("a.b/model"), "");
}

}  // namespace
}  // namespace workings
