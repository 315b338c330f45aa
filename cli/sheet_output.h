#pragma once

#include "command.h"
#include "render/render.h"

namespace workings::cli {

// Where a worksheet goes: the file after -o, or standard output.
class SheetOutput {
 public:
  static Parameter parameter();

  // Throws for a bad name now, before any work is done.
  explicit SheetOutput(const Arguments& arguments);
  void deliver(const Worksheet& sheet, Console& console) const;

 private:
  std::string path_;
  SheetFormat format_ = SheetFormat::txt;
};

}  // namespace workings::cli
