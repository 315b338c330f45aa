#include "course/feedback.h"

#include <utility>

#include "base/strings.h"
#include "sheet/editing.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

// The sheet as the student saw it: each cell holds the value that they went on from.
Worksheet with_own_values(const MarkedWork& work) {
  Worksheet own = work.assigned.solved;
  for (const auto& [id, value] : work.marks.carried) {
    Cell& cell = own.grids[id.grid].cells[id.index];
    if (std::isfinite(value)) cell.value = value;
  }
  return own;
}

Text step_feedback(const MarkedWork& work, const MarkedStep& step, Worksheet& own) {
  const Worksheet& solved = work.assigned.solved;
  const std::vector<CellId> cells = solved.cells_filled_in(solved.steps[step.step]);
  const auto first_with = [&](Verdict verdict) {
    const auto found = std::ranges::find_if(work.marks.cells, [&](const MarkedCell& cell) {
      return cell.verdict == verdict && std::ranges::count(cells, cell.cell) > 0;
    });
    return found != work.marks.cells.end() ? &*found : nullptr;
  };
  Text feedback;
  const auto say = [&](const Text& sentence) {
    feedback = feedback.empty() ? sentence : tr("{0} {1}", feedback, sentence);
  };
  for (const size_t m : step.misconceptions) say(solved.misconceptions[m].feedback);
  if (!step.misconceptions.empty())
    say(tr("That is a wrong rule and not a slip, so it costs the whole step."));
  if (const MarkedCell* wrong = first_with(Verdict::wrong);
      wrong != nullptr && std::isfinite(wrong->expected)) {
    double& value = own.grids[wrong->cell.grid].cells[wrong->cell.index].value;
    const double typed = std::exchange(value, wrong->expected);
    say(tr("From your earlier answers, {0}.", arithmetic(own, wrong->cell)));
    value = typed;
  }
  if (first_with(Verdict::empty) != nullptr) say(tr("Some cells were left empty."));
  if (first_with(Verdict::follows) != nullptr && step.misconceptions.empty())
    say(tr("An answer marked ↳ follows correctly from an earlier mistake, and earns its mark."));
  return feedback.empty() ? step.earned == step.out_of ? tr("Every cell is right.") : Text()
                          : feedback;
}

Text answer_text(const MarkedWork& work, const MarkedCell& marked) {
  constexpr size_t most_letters = 10;
  const std::string typed = shortened(printable(trimmed(work.typed.at(marked.cell))), most_letters);
  if (marked.verdict <= Verdict::follows)
    return typed + (marked.verdict == Verdict::right ? " ✓" : " ↳");
  return tr("{0} ✗ ({1})", typed, cell_text(work.assigned.solved[marked.cell]));
}

template <class Result, class Key>
Result& entry_for(std::vector<Result>& results, const Key& key, Key Result::*field) {
  const auto found = std::ranges::find(results, key, field);
  Result& own = found != results.end() ? *found : results.emplace_back();
  own.*field = key;
  return own;
}

}  // namespace

double rounded_marks(double marks) { return std::round(100 * marks) / 100; }

Worksheet returned_sheet(const MarkedWork& work) {
  const Marks& marks = work.marks;
  Worksheet own = with_own_values(work);
  Worksheet sheet = blanked(work.assigned.solved);
  // Blanking drops only steps without grids, so the steps with questions keep their order.
  auto marked = marks.steps.begin();
  for (Step& step : sheet.steps) {
    const std::vector<CellId> cells = sheet.cells_filled_in(step);
    step.caption = {};
    if (std::ranges::none_of(cells, [&](CellId id) { return sheet[id].is_question(); })) continue;
    step.title = tr("{0}: {1} of {2}", step.title, rounded_marks(marked->earned),
                    rounded_marks(marked->out_of));
    step.caption = step_feedback(work, *marked++, own);
  }
  for (const auto& [id, value] : marks.carried)
    sheet.grids[id.grid].cells[id.index] = {
        .origin = Origin::constant, .value = own[id].value, .choices = own[id].choices};
  for (const MarkedCell& cell : marks.cells) {
    sheet.grids[cell.cell.grid].cells[cell.cell.index] = {
        .origin = Origin::constant,
        .choices = choices_of({answer_text(work, cell)}),
        .is_wrong = cell.verdict > Verdict::follows};
  }
  for (Grid& grid : sheet.grids) {
    for (Cell& cell : grid.cells)
      cell.origin = cell.origin == Origin::given ? Origin::constant : cell.origin;
  }
  const Assignment& assignment = work.assigned.assignment;
  if (sheet.title.empty()) sheet.title = assignment.exercise;
  if (!assignment.student.empty()) sheet.title = tr("{0} · {1}", sheet.title, assignment.student);
  sheet.summary =
      tr("{0} of {1} marks ({2}). After each ✗, the answer key's value stands in brackets.",
         rounded_marks(marks.earned()), rounded_marks(marks.out_of()),
         percent(marks.earned() / marks.out_of()));
  sheet.misconceptions.clear();
  return sheet;
}

std::vector<ExerciseSummary> summarize_class(const std::vector<MarkedWork>& works) {
  using Summary = ExerciseSummary;
  std::vector<Summary> summaries;
  for (const auto& [assigned, marks, typed, addresses] : works) {
    Summary& summary = entry_for(summaries, assigned.assignment.exercise, &Summary::exercise);
    summary.mean +=
        (marks.earned() / marks.out_of() - summary.mean) / static_cast<double>(++summary.sheets);
    for (const MarkedStep& step : marks.steps) {
      auto& result = entry_for(summary.steps, assigned.solved.steps[step.step].title,
                               &Summary::StepResult::title);
      result.students += step.earned < step.out_of ? 1 : 0;
      result.lost += step.out_of - step.earned;
      result.out_of += step.out_of;
    }
    for (const size_t m : marks.misconceptions()) {
      const Misconception& own = assigned.solved.misconceptions[m];
      auto& result = entry_for(summary.misconceptions, own.id, &Summary::MisconceptionResult::id);
      result.feedback = own.feedback;
      ++result.students;
    }
  }
  for (Summary& summary : summaries) {
    std::erase_if(summary.steps, [](const auto& step) { return step.students == 0; });
    std::ranges::stable_sort(summary.steps, std::greater{}, &Summary::StepResult::students);
    std::ranges::stable_sort(summary.misconceptions, std::greater{},
                             &Summary::MisconceptionResult::students);
  }
  return summaries;
}

}  // namespace workings
