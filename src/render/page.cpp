#include "render/page.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/embedded.h"

namespace workings {

std::span<const EmbeddedFile> player_files();

namespace {

Json plot_axis_json(const PlotAxis& axis) {
  Json ticks = Json::array();
  for (const auto& [at, text] : axis.ticks) ticks.push_back({at, words(text)});
  return {{"name", words(axis.name)}, {"ticks", ticks}};
}

}  // namespace

void fill_slot(std::string& page, std::string_view slot, std::string_view content) {
  page.replace(page.rfind(slot), slot.size(), content);
}

Json words(const Text& text) {
  Json each;
  for (const Language language : all_values<Language>())
    each[name_of(language)] = text.in(language);
  const bool same = std::ranges::count(each, each.front()) == std::ssize(each);
  return same ? each.front() : each;
}

Json words(const std::vector<Text>& texts) {
  Json list = Json::array();
  for (const Text& text : texts) list.push_back(words(text));
  return list;
}

Json box_json(const Box& box) {
  return {std::round(box.x), std::round(box.y), std::round(box.width), std::round(box.height)};
}

Json plot_json(const Plot& plot, const Box& box, FunctionRef<Json(const Formula&)> formula_json) {
  // Coordinates are rounded to a hundred thousandth of the plot's range, finer than any screen.
  const auto coordinate = [&](const Formula& own, Interval range) {
    if (own.op != Op::number) return formula_json(own);
    const double grain = std::pow(10, 5 - std::ceil(std::log10(std::abs(range.high - range.low))));
    return Json(std::round(own.number * grain) / grain);
  };
  const auto series_json = [&](const std::vector<Series>& all) {
    Json list = Json::array();
    for (const Series& series : all) {
      Json& own = list.emplace_back(Json{{"mark", name_of(series.mark)},
                                         {"points", Json::array()},
                                         {"colour", series.colour},
                                         {"name", words(series.name)}});
      for (const auto& [x, y] : series.points)
        own["points"].push_back(Json::array({coordinate(x, plot.x), coordinate(y, plot.y)}));
      if (series.value) own["value"] = formula_json(*series.value);
      for (const CellId link : series.links) own["links"].push_back(formula_json(Formula(link)));
      if (series.points_per_frame > 0) own["pointsPerFrame"] = series.points_per_frame;
    }
    return list;
  };
  Json json{{"box", box_json(box)},
            {"area", box_json(plot_area(plot))},
            {"title", words(plot.title)},
            {"x", {plot.x.low, plot.x.high}},
            {"y", {plot.y.low, plot.y.high}},
            {"axes", plot.axes_through_origin},
            {"followsRows", plot.follows_rows},
            {"xAxis", plot_axis_json(plot.x_axis)},
            {"yAxis", plot_axis_json(plot.y_axis)},
            {"picture", plot.picture},
            {"colours", plot.picture_colours},
            {"series", series_json(plot.series)},
            {"annotations", Json::array()}};
  for (const auto& [x, y, text, left_aligned] : plot.annotations)
    json["annotations"].push_back({x, y, words(text), left_aligned});
  for (const PlotFrame& frame : plot.frames) {
    json["frames"].push_back({{"title", words(frame.title)},
                              {"series", series_json(frame.series)},
                              {"picture", frame.picture},
                              {"colours", frame.picture_colours}});
  }
  return json;
}

Json plain_plot_json(const Plot& plot) {
  return plot_json(plot, plot_extent(plot), [](const Formula& own) { return Json(own.number); });
}

std::string empty_page(const PageParts& parts) {
  const auto shared = [](std::string_view name) {
    return std::string(content_of(player_files(), name));
  };
  std::string page = shared("page.html");
  fill_slot(page, "/* sources */", parts.script_sources);
  fill_slot(page, "<!-- body -->", parts.body);
  fill_slot(page, "/* style */", shared("page.css").append(parts.style));
  fill_slot(page, "/* scripts */", (shared("dom.js") + shared("plot.js")).append(parts.scripts));
  return page;
}

std::string empty_page(const std::string& name) {
  std::string scripts;
  for (const EmbeddedFile& file : player_files()) {
    if (!file.name.ends_with(".js")) continue;
    const std::string_view stem = file.name.substr(0, file.name.find('.'));
    const bool is_for_player =
        std::ranges::count(name_list("dom", "plot", "report", "index"), stem) == 0;
    if (is_for_player ? name == "player" : name == stem) scripts += file.content;
  }
  return empty_page({content_of(player_files(), name + ".html"),
                     content_of(player_files(), name + ".css"), scripts});
}

// With no "<" left, no text in the data can end its script element.
std::string with_data(std::string page, const Json& data) {
  std::string text;
  for (const char c : compact_json(data)) text += c == '<' ? "\\u003c" : std::string(1, c);
  fill_slot(page, "/* data */", text);
  return page;
}

}  // namespace workings
