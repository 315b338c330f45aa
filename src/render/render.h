#pragma once

#include "base/json.h"
#include "sheet/report.h"

namespace workings {

enum class SheetFormat { html, json, txt };
constexpr auto names_of(SheetFormat) { return name_list("html", "json", "txt"); }

// By the extension. Throws UsageError for any other.
SheetFormat sheet_format_for(const std::string& path);
std::string render(const Worksheet& sheet, SheetFormat format, Language language);

// The player: one file that needs nothing else. It opens in `language`, and holds them all.
std::string sheet_html(const Worksheet& sheet, Language language);
Json sheet_json(const Worksheet& sheet, Language language);
// Aligned text, safe for a terminal.
std::string sheet_text(const Worksheet& sheet, Language language);

// One offline page too.
std::string report_html(const Report& report, Language language);
std::string listing_text(const Listing& listing, Language language);

// The computed cell that best shows what a grid does, or a step.
std::optional<CellId> best_example(const Worksheet& sheet, size_t grid);
std::optional<CellId> best_example(const Worksheet& sheet, const Step& step);

}  // namespace workings
