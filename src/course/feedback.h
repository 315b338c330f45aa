#pragma once

#include "course/exercise.h"
#include "course/marking.h"

// What marking tells each student, and what it tells the teacher about the class.
namespace workings {

struct MarkedWork {
  SolvedAssignment assigned;
  Marks marks;
  std::map<CellId, std::string> typed;      // for every question, even if empty
  std::map<CellId, std::string> addresses;  // of those cells, if they were in a workbook
};

// To two decimals.
double rounded_marks(double marks);

// The student's own answers, each with its verdict, and under each step its marks and feedback.
Worksheet returned_sheet(const MarkedWork& work);

struct ExerciseSummary {
  struct StepResult {
    Text title;
    size_t students = 0;  // who lost marks on it
    double lost = 0;      // by them all
    double out_of = 0;
  };
  struct MisconceptionResult {
    std::string id;
    Text feedback;
    size_t students = 0;
  };

  std::string exercise;
  size_t sheets = 0;
  double mean = 0;                                  // from 0 to 1
  std::vector<StepResult> steps;                    // on which marks were lost, the commonest first
  std::vector<MisconceptionResult> misconceptions;  // likewise
};
std::vector<ExerciseSummary> summarize_class(const std::vector<MarkedWork>& works);

}  // namespace workings
