#pragma once

#include "command.h"
#include "documents/sheet_file.h"
#include "render/render.h"

namespace workings::cli {

Parameter sheet_file_parameter();
Parameter paper_parameter();
Parameter blank_parameter();
Parameter formats_parameter(const std::string& by_default);

// The formats that --format lists.
std::vector<SheetFormat> formats_of(const Arguments& arguments, const std::string& by_default);

// Writes worksheets to files, as --lang and --paper say.
class SheetWriter {
 public:
  SheetWriter(const Arguments& arguments, Console& console);

  // The path's extension picks the format.
  void write(const Worksheet& sheet, const std::string& path, const std::string& metadata = "");
  // Makes the folder, and any above it.
  void make_folder(const std::string& path) const;
  // Adds a note if some text could not be drawn.
  void note_unprintable();
  // Tells the user what was saved: prints `object` with --json, and `line` otherwise.
  void report(const Json& object, const Text& line);

 private:
  const Arguments& arguments_;
  Console& console_;
  RenderContext context_;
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

// Empties the computed cells. By default it also removes the captions, which may reveal answers.
Worksheet to_fill_in(Worksheet sheet, bool with_captions = false);

}  // namespace workings::cli
