#include <nlohmann/json.hpp>

#include "base/text_table.h"
#include "render/page.h"
#include "render/render.h"

namespace workings {
namespace {

Json animation_json(const Animation& animation) {
  Json frames;
  for (const Plot& plot : animation.frames) frames.push_back(plain_plot_json(plot));
  return {{"frames", frames}, {"firstShown", animation.first_shown}};
}

Json listing_json(const Listing& listing, Language language) {
  Json json{{"wordColumns", listing.word_columns},
            {"endsInWords", listing.ends_in_words},
            {"shades", listing.shades},
            {"sheets", Json::array()}};
  for (const std::vector<Text>& row : listing.rows) json["rows"].push_back(words(row));
  for (const Worksheet& sheet : listing.sheets)
    json["sheets"].push_back(player_data(sheet, language));
  return json;
}

Json figure_json(const Figure& figure, Language language) {
  Json json{{"title", words(figure.title)}, {"caption", words(figure.caption)}};
  if (const auto* animation = std::get_if<Animation>(&figure.content)) {
    json["animation"] = animation_json(*animation);
  } else {
    json["listing"] = listing_json(std::get<Listing>(figure.content), language);
  }
  return json;
}

}  // namespace

std::string report_html(const Report& report, Language language) {
  Json data{{"language", name_of(language)},
            {"words",
             {{"open", words(tr("See the workings"))},
              {"close", words(tr("Back to the report"))},
              {"details", words(tr("The model and its training"))}}},
            {"title", words(report.title)},
            {"warnings", words(report.warnings)},
            {"notes", words(report.notes)},
            {"chapters", Json::array()},
            {"player", empty_page("player")}};
  for (const auto& [label, text] : report.facts)
    data["facts"].push_back(words(std::vector{label, text}));
  for (const auto& [label, text] : report.summary)
    data["summary"].push_back(words(std::vector{label, text}));
  for (const Chapter& chapter : report.chapters) {
    Json figures;
    for (const Figure& figure : chapter.figures) figures.push_back(figure_json(figure, language));
    data["chapters"].push_back(
        {{"id", chapter.id}, {"title", words(chapter.title)}, {"figures", figures}});
  }
  return with_data(empty_page("report"), data);
}

std::string listing_text(const Listing& listing, Language language) {
  std::vector<std::vector<std::string>> lines;
  for (const std::vector<Text>& row : listing.rows) {
    lines.emplace_back();
    for (const Text& cell : row) lines.back().push_back(cell.in(language));
  }
  std::string alignments(listing.word_columns, 'l');
  alignments.resize(lines[0].size(), 'r');
  if (listing.ends_in_words) alignments.back() = 'l';
  return text_table(lines, alignments, "  ");
}

}  // namespace workings
