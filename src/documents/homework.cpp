#include "documents/homework.h"

#include "base/strings.h"

namespace workings {

MarkedWorkbook mark_workbook(const std::string& path) {
  HandedIn handed = read_handed_in(path);
  MarkedWorkbook marked{read_exercise_metadata(handed.metadata, path)};
  const Worksheet& solved = marked.assigned.solved;
  std::map<CellId, double> numbers;
  for (size_t g = 0; g < solved.grids.size(); ++g) {
    const Grid& grid = solved.grids[g];
    if (std::ranges::none_of(grid.cells, &Cell::is_question)) continue;
    const std::vector<Answer>& answers = handed.grids[grid.id];
    if (answers.size() != grid.cells.size()) {
      throw error_at(
          {path},
          tr("the cells of {0} cannot be found: rows or columns were added or deleted there",
             quote(grid.id)));
    }
    for (size_t i = 0; i < answers.size(); ++i) {
      if (!grid.cells[i].is_question()) continue;
      marked.answers[{g, i}] = answers[i];
      if (!trimmed(answers[i].text).empty())
        numbers[{g, i}] = read_answer(grid.cells[i], answers[i].text);
    }
  }
  marked.marks = mark_answers(solved, numbers);
  return marked;
}

}  // namespace workings
