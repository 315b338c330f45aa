#include "render/render.h"

#include <nlohmann/json.hpp>

#include "base/files.h"

namespace workings {

SheetFormat sheet_format_for(const std::string& path) {
  for (const SheetFormat format : all_values<SheetFormat>()) {
    if (extension_of(path) == "." + name_of(format)) return format;
  }
  throw UsageError(
      tr("{0}: the name must end in one of {1}", path, "." + all_names<SheetFormat>(", .")));
}

std::string render(const Worksheet& sheet, SheetFormat format, Language language) {
  switch (format) {
    case SheetFormat::html: return sheet_html(sheet, language);
    case SheetFormat::json: return readable_json(sheet_json(sheet, language));
    case SheetFormat::txt: break;
  }
  return sheet_text(sheet, language);
}

}  // namespace workings
