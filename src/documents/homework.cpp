#include "documents/homework.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "documents/workbook/handed_in.h"

namespace workings {
namespace {

// In format 1, a mixture's top-k mask was answered with words.
void migrate_answer(const Grid& grid, std::string& typed) {
  static const std::map<std::string, std::string> numbers{
      {"sleeps", "0"}, {"wakes", "1"}, {"休眠", "0"}, {"唤醒", "1"}};
  const auto number = numbers.find(case_folded(std::string(trimmed(typed))));
  if (number != numbers.end() && grid.id.find("awake") != std::string::npos) typed = number->second;
}

// Gives the texts of a grid's cells, row by row.
using TypedGrids = FunctionRef<std::vector<std::string>(size_t grid)>;

void mark(MarkedWork& work, TypedGrids typed_in, const std::string& path) {
  const Worksheet& solved = work.assigned.solved;
  std::map<CellId, double> numbers;
  for (size_t g = 0; g < solved.grids.size(); ++g) {
    const Grid& grid = solved.grids[g];
    if (std::ranges::none_of(grid.cells, &Cell::is_question)) continue;
    std::vector<std::string> typed = typed_in(g);
    if (typed.size() != grid.cells.size()) {
      throw error_at(
          {path},
          tr("the cells of {0} cannot be found: rows or columns were added or deleted there",
             quote(grid.id)));
    }
    for (size_t i = 0; i < typed.size(); ++i) {
      if (!grid.cells[i].is_question()) continue;
      migrate_answer(grid, typed[i]);
      work.typed[{g, i}] = typed[i];
      if (!trimmed(typed[i]).empty()) numbers[{g, i}] = read_answer(grid.cells[i], typed[i]);
    }
  }
  work.marks = mark_answers(solved, numbers);
  if (work.marks.cells.empty()) throw error_at({path}, tr("this sheet has nothing to work out"));
}

MarkedWork mark_workbook(const std::string& path) {
  HandedIn handed = read_handed_in(path);
  const Json metadata = parse_json(handed.metadata, path);
  MarkedWork work{read_exercise_metadata({metadata, path})};
  const auto typed_in = [&](size_t g) {
    std::vector<std::string> texts;
    for (const auto& [at, text] : handed.grids[work.assigned.solved.grids[g].id]) {
      work.addresses[{g, texts.size()}] = at.name();
      texts.push_back(text);
    }
    return texts;
  };
  mark(work, typed_in, path);
  return work;
}

MarkedWork mark_saved_answers(const std::string& path) {
  const Json document = parse_json(read_file(path), path);
  const JsonReader saved(document, path);
  if (!saved.is_object() || !saved.find("answers"))
    throw error_at({path}, tr("this file was not saved by the page of an exercise"));
  MarkedWork work{read_exercise_metadata(saved)};
  mark(
      work, [&](size_t g) { return saved["answers"][work.assigned.solved.grids[g].id].texts(); },
      path);
  return work;
}

}  // namespace

MarkedWork mark_file(const std::string& path) {
  if (extension_of(path) == ".html") {
    throw error_at({path}, tr("this is the page, which holds no answers. Its button \"Save my "
                              "answers\" saves the file to hand in"));
  }
  return extension_of(path) == ".json" ? mark_saved_answers(path) : mark_workbook(path);
}

}  // namespace workings
