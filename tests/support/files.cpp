#include "support/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "base/files.h"

namespace workings::test {

std::string source_path(const std::string& relative) { return WORKINGS_ROOT "/" + relative; }

TempFolder::TempFolder() : folder_(std::filesystem::temp_directory_path() / "workings-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string TempFolder::write(const std::string& name, std::string_view content) const {
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string TempFolder::read(const std::string& name) const { return read_file(path(name)); }

bool TempFolder::has(const std::string& name) const { return std::filesystem::exists(path(name)); }

}  // namespace workings::test
