#pragma once

#include "sheet/report.h"
#include "workflow/compare.h"

// The report in pictures about a training or a comparison. The request must have kept its study.
namespace workings {

struct DiagnosedReport {
  Report report;
  std::vector<std::string> diagnoses;  // their names, for programs; the notes get their sentences
};

DiagnosedReport make_report(const TrainRequest& request, const TrainResult& result, Notes& notes);
DiagnosedReport make_report(const CompareRequest& request, const Comparison& comparison,
                            Notes& notes);
// About a trained model, on any labelled rows. `ranking` is that of its comparison, if it is known.
Report make_report(const Pipeline& pipeline, const Table& table, const Ranking* ranking,
                   Notes& notes);

}  // namespace workings
