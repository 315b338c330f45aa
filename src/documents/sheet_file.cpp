#include "documents/sheet_file.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "documents/workbook/writer.h"
#include "render/render.h"
#include "sheet/editing.h"

namespace workings {

SheetFormat sheet_format_for(const std::string& path) {
  for (const SheetFormat format : all_values<SheetFormat>()) {
    if (extension_of(path) == "." + name_of(format)) return format;
  }
  throw UsageError(
      tr("{0}: the name must end in one of {1}", path, "." + all_names<SheetFormat>(", .")));
}

std::string render(const Worksheet& sheet, SheetFormat format, RenderContext& context,
                   const std::string& metadata) {
  switch (format) {
    case SheetFormat::html:
      return !metadata.empty() && has_blanks(sheet)
                 ? homework_html(sheet, context.language, metadata)
                 : sheet_html(sheet, context.language);
    case SheetFormat::pdf: return painter().pdf(sheet, context);
    case SheetFormat::png: return painter().png(sheet, context);
    case SheetFormat::svg: return painter().svg(sheet, context);
    case SheetFormat::gif: return painter().gif(sheet, context);
    case SheetFormat::xlsx: return sheet_xlsx(sheet, context, metadata);
    case SheetFormat::json: return readable_json(sheet_json(sheet, context.language));
    case SheetFormat::txt: break;
  }
  return sheet_text(sheet, context.language);
}

}  // namespace workings
