#include "render/render.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "xlsx/writer.h"

namespace workings {

SheetFormat sheet_format_for(const std::string& path) {
  for (const SheetFormat format : all_values<SheetFormat>()) {
    if (extension_of(path) == "." + name_of(format)) return format;
  }
  throw UsageError(
      tr("{0}: the name must end in one of {1}", path, "." + all_names<SheetFormat>(", .")));
}

std::string render(const Worksheet& sheet, SheetFormat format, Press& press) {
  switch (format) {
    case SheetFormat::html: return sheet_html(sheet, press.language);
    case SheetFormat::pdf: return sheet_pdf(sheet, press);
    case SheetFormat::png: return sheet_png(sheet, press);
    case SheetFormat::svg: return sheet_svg(sheet, press);
    case SheetFormat::gif: return sheet_gif(sheet, press);
    case SheetFormat::xlsx: return sheet_xlsx(sheet, press);
    case SheetFormat::json: return readable_json(sheet_json(sheet, press.language));
    case SheetFormat::txt: break;
  }
  return sheet_text(sheet, press.language);
}

}  // namespace workings
