#pragma once

#include "paint/paint.h"

// A worksheet as a file of any format.
namespace workings {

// Each name is also the file's extension.
enum class SheetFormat { html, pdf, png, svg, gif, xlsx, json, txt };
constexpr auto names_of(SheetFormat) {
  return name_list("html", "pdf", "png", "svg", "gif", "xlsx", "json", "txt");
}

// Throws UsageError if the path has none of these extensions.
SheetFormat sheet_format_for(const std::string& path);

// Returns the file's bytes. An exercise's `metadata` is stored in a workbook, and makes a blank
// page one that is set for marks.
std::string render(const Worksheet& sheet, SheetFormat format, RenderContext& context,
                   const std::string& metadata = "");

}  // namespace workings
