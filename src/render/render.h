#pragma once

#include "base/json.h"
#include "paint/paint.h"
#include "sheet/report.h"

namespace workings {

enum class SheetFormat { html, pdf, png, svg, gif, xlsx, json, txt };
constexpr auto names_of(SheetFormat) {
  return name_list("html", "pdf", "png", "svg", "gif", "xlsx", "json", "txt");
}

// By the extension. Throws UsageError for any other.
SheetFormat sheet_format_for(const std::string& path);
std::string render(const Worksheet& sheet, SheetFormat format, Press& press);

// The pages that a lesson of a site links to.
struct SiteLinks {
  std::string index;
  std::string next;  // empty for the last
};

// The player: one file that needs nothing else. It opens in `language`, and holds them all.
std::string sheet_html(const Worksheet& sheet, Language language, const SiteLinks& links = {});
Json sheet_json(const Worksheet& sheet, Language language);
// Aligned text, safe for a terminal.
std::string sheet_text(const Worksheet& sheet, Language language);

// One offline page too.
std::string report_html(const Report& report, Language language);
std::string listing_text(const Listing& listing, Language language);

// The first page of a site. Each entry has a file NAME.FORMAT beside it, for each of the formats.
struct SiteEntry {
  std::string name;
  Text title;
  Text summary;
};
std::string index_html(const std::vector<SiteEntry>& entries,
                       const std::vector<SheetFormat>& formats, Language language);

}  // namespace workings
