#include "playground/session.h"

#include "render/page.h"
#include "render/render.h"
#include "sheet/check.h"

namespace workings {
namespace {

enum class Action {
  points,
  start,
  advance,
  explain_step,
  explain_point,
  read,
  plan,
  compare,
  train,
  report,
  model,
  predict,
  explain_row
};
constexpr auto names_of(Action) {
  return name_list("points", "start", "advance", "explainStep", "explainPoint", "read", "plan",
                   "compare", "train", "report", "model", "predict", "explainRow");
}

// The page's own controls, and any options that the user typed as on the command line. A typed one
// wins, except that lists of columns are joined.
OptionValues options_in(const JsonReader& request) {
  OptionValues values;
  const JsonReader options = request["options"];
  for (const std::string& name : options.keys()) values[name] = options[name].text();
  const auto typed = request.find("typed");
  OptionValues all = merged(typed ? parse_options_line(typed->text()) : OptionValues(), values);
  for (const char* list : {"drop", "keep"}) {
    if (values.contains(list) && all[list] != values[list]) all[list] += ',' + values[list];
  }
  return all;
}

ToyPoint point_in(const JsonReader& node) {
  const std::vector<JsonReader> items = node.items();
  return {items.at(0).number(), items.at(1).number(), items.at(2).count()};
}

Reply points_reply(const JsonReader& request) {
  Json points = Json::array();
  for (const auto& [x, y, label] :
       toy_points({request["shape"].choice<ToyShape>(), request["count"].count(),
                   request["classes"].count(), request["noise"].number(), request["seed"].count()}))
    points.push_back({x, y, label});
  return {{{"points", points}}};
}

// The checker throws unless each of the engine's numbers follows from the cells before it.
Reply sheet_reply(const Worksheet& sheet, const JsonReader& request) {
  check_values(sheet);
  size_t recorded = 0;
  for (const Grid& grid : sheet.grids)
    recorded += std::ranges::count(grid.cells, Origin::recorded, &Cell::origin);
  return {{{"checkedCells", recorded}}, sheet_html(sheet, request["language"].choice<Language>())};
}

Reply error_reply(const Text& message) { return {{{"error", words(message)}}}; }

}  // namespace

Reply PlaygroundSession::start(const JsonReader& request) {
  std::vector<ToyPoint> points;
  for (const JsonReader& node : request["points"].items()) points.push_back(point_in(node));
  view_.reset();
  run_.emplace(points, request["isRegression"].flag(), toy_model_named(request["model"].text()),
               options_in(request), request["seed"].count());
  return view_.emplace(*run_).frame();
}

Reply PlaygroundSession::perform(const JsonReader& request, Notes& notes) {
  switch (request["action"].choice<Action>()) {
    case Action::points: return points_reply(request);
    case Action::start: return start(request);
    case Action::advance: run_.value().advance(request["by"].count()); return view_.value().frame();
    case Action::explain_step: return sheet_reply(run_.value().step_sheet(notes), request);
    case Action::explain_point:
      return sheet_reply(run_.value().prediction_sheet(point_in(request["point"]), notes), request);
    case Action::read: return table_.read(request["path"].text(), options_in(request), notes);
    case Action::plan: return table_.plan(options_in(request), notes);
    case Action::compare: return table_.compare(options_in(request), listener_, notes);
    case Action::train: return table_.train(options_in(request), notes);
    case Action::report: return table_.report(request["language"].choice<Language>(), notes);
    case Action::model: return table_.model_file();
    case Action::predict: return table_.predict(request["path"].text(), options_in(request), notes);
    case Action::explain_row: break;
  }
  return sheet_reply(table_.explain(request["row"].count(), request["isPredicted"].flag(), notes),
                     request);
}

Reply PlaygroundSession::answer(std::string_view request) try {
  const Json parsed = parse_json(request, "request");
  Notes notes;
  Reply reply = perform({parsed, "request"}, notes);
  reply.json["notes"] = Json::array();
  for (const Note& note : notes) reply.json["notes"].push_back(words(note.text));
  return reply;
} catch (const Interrupted&) {
  return error_reply(tr("interrupted before there was a model to keep"));
} catch (const Error& error) {
  return error_reply(error.message());
} catch (const std::bad_alloc&) {
  return error_reply(
      tr("this is too large for the memory of a browser. Use the command line: "
         "workings compare FILE"));
} catch (const std::exception& error) {
  return error_reply(error.what());
}

}  // namespace workings
