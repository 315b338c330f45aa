#pragma once

#include "base/json.h"
#include "sheet/report.h"

// Worksheets and reports as HTML, JSON and text. None of these needs a drawing library.
namespace workings {

// The pages that a lesson links to, if it is part of a site.
struct SiteLinks {
  std::string index;
  std::string next;        // empty for the last lesson
  std::string playground;  // with the settings that show the lesson's point; it may be empty
};

// The player, as one self-contained page. It holds every language, and opens in `language`.
std::string sheet_html(const Worksheet& sheet, Language language, const SiteLinks& links = {});
// A blank sheet that is set for marks. It checks no answer, and saves them all in a file together
// with the exercise's `metadata`.
std::string homework_html(const Worksheet& blank, Language language, const std::string& metadata);
Json sheet_json(const Worksheet& sheet, Language language);
// Aligned text, with control codes escaped so that it is safe for a terminal.
std::string sheet_text(const Worksheet& sheet, Language language);

// One self-contained page, like the player.
std::string report_html(const Report& report, Language language);
std::string listing_text(const Listing& listing, Language language);

struct SiteEntry {
  std::string name;
  Text chapter;  // empty unless it starts one
  Text title;
  Text summary;
  std::optional<Plot> cover;
};
// The index page of a site. It links to NAME.EXTENSION for each entry and each of the extensions,
// and to the `playground` unless that is empty.
std::string index_html(const std::vector<SiteEntry>& entries,
                       const std::vector<GlossaryTerm>& glossary,
                       const std::vector<std::string>& extensions, Language language,
                       const std::string& playground = "");

}  // namespace workings
