#pragma once

#include "xlsx/number_formats.h"
#include "xlsx/package.h"

namespace workings {

// An xlsx file. A tab's cells are unpacked as they are asked for.
class Workbook final : public Spreadsheet {
 public:
  explicit Workbook(ZipFile zip);
  // `file` is for messages.
  Workbook(std::string bytes, const std::string& file);

  std::unique_ptr<CellSource> cells_of(size_t tab) override;

  std::map<std::string, Area> names;

 private:
  class XmlCells;

  void read_contents(const std::string& part, const std::vector<Package::Link>& links);
  void read_styles(const std::string& part);

  Package package_;
  std::vector<std::string> parts_;  // of the tabs
  std::vector<std::string> shared_;
  NumberFormats formats_;
};

}  // namespace workings
