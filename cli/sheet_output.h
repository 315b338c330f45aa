#pragma once

#include "command.h"
#include "render/render.h"

namespace workings::cli {

Parameter sheet_file_parameter();
Parameter paper_parameter();
Parameter blank_parameter();
Parameter formats_parameter(const std::string& by_default);

// Those after --format.
std::vector<SheetFormat> formats_of(const Arguments& arguments, const std::string& by_default);

// Writes worksheets to files, as --lang and --paper say.
class SheetWriter {
 public:
  SheetWriter(const Arguments& arguments, Console& console);

  // By the path's extension. Only a workbook takes the enclosure.
  void write(const Worksheet& sheet, const std::string& path, const std::string& enclosure = "");
  // Makes the folder, and any above it.
  void make_folder(const std::string& path) const;
  // Says what was saved: the object with --json, and else the line.
  void report(const Json& object, const Text& line);

 private:
  const Arguments& arguments_;
  Console& console_;
  Press press_;
};

// Where one worksheet goes: the file after -o, or standard output.
class SheetOutput {
 public:
  // Throws for a bad name now, before any work is done.
  SheetOutput(const Arguments& arguments, Console& console);
  void deliver(Worksheet sheet);

 private:
  const Arguments& arguments_;
  Console& console_;
  SheetWriter writer_;
  std::string path_;
};

// Empties the computed cells. Captions may give them away.
Worksheet to_fill_in(Worksheet sheet, bool with_captions = false);

}  // namespace workings::cli
