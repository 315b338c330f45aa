#pragma once

#include "base/json.h"
#include "sheet/layout.h"

// What the player, the report and the index share. web/types.d.ts describes their data.
namespace workings {

// A text in every language, or one string if it is the same in all.
Json words(const Text& text);
Json words(const std::vector<Text>& texts);
Json box_json(const Box& box);
Json plot_json(const Plot& plot, const Box& box, FunctionRef<Json(const Formula&)> formula_json);
// For a plot that mentions no cell.
Json plain_plot_json(const Plot& plot);
Json player_data(const Worksheet& sheet, Language language);

// What a page adds to those that all pages share.
struct PageParts {
  std::string_view body;
  std::string_view style;
  std::string_view scripts;
  std::string_view script_sources;  // that its content security policy allows, besides inline ones
};
std::string empty_page(const PageParts& parts);
// "player", "report" or "index", with its styles and scripts from web/.
std::string empty_page(const std::string& name);
void fill_slot(std::string& page, std::string_view slot, std::string_view content);
std::string with_data(std::string page, const Json& data);

}  // namespace workings
