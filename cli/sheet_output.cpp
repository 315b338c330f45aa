#include "sheet_output.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"

namespace workings::cli {

Parameter SheetOutput::parameter() {
  return {"output", "FILE", tr("Write an .html player, .json or .txt instead of printing")};
}

SheetOutput::SheetOutput(const Arguments& arguments) {
  if (arguments.find("output").value_or("-") == "-") return;
  format_ = sheet_format_for(arguments["output"]);
  path_ = arguments.output_path();
}

void SheetOutput::deliver(const Worksheet& sheet, Console& console) const {
  if (path_.empty()) {
    if (console.json) return console.print_json(sheet_json(sheet, console.language));
    return console.print(sheet_text(sheet, console.language));
  }
  write_file(path_, render(sheet, format_, console.language));
  if (console.json) {
    console.print_json({{"output", path_}, {"complete", sheet.is_complete()}});
  } else if (!console.quiet) {
    console.print(printable(console.say(tr("Saved {0}", path_))) + '\n');
  }
}

}  // namespace workings::cli
