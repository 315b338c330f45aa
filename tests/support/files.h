#pragma once

#include <string>
#include <string_view>

namespace workings::test {

// A path in the source tree, such as "examples/iris.csv".
std::string source_path(const std::string& relative);

// A folder that lasts as long as this object.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  std::string path(const std::string& name = "") const { return folder_ + "/" + name; }
  // Gives the file's path.
  std::string write(const std::string& name, std::string_view content) const;
  std::string read(const std::string& name) const;
  bool has(const std::string& name) const;

 private:
  std::string folder_;
};

}  // namespace workings::test
