#pragma once

#include <fmt/core.h>

#include "formats/model_file.h"
#include "support/tables.h"
#include "table/dates.h"
#include "workflow/predict.h"
#include "workflow/train.h"

namespace workings::test {

// A training on a table whose target is "y", as the command line would run it.
struct Job {
  Job(const std::string& csv, OptionValues values) : table(table_of(csv)) {
    values.emplace("target", "y");
    // Smaller than the default, to keep the tests quick.
    if (values.emplace("model", "mlp").first->second == "mlp")
      values.insert({{"hidden", "32"}, {"lr", "0.005"}});
    result = train({table, parse_options(values)}, notes);
    // Whatever is checked then holds for the saved model too.
    result.pipeline = read_model(write_model(result.pipeline, ModelFormat::safetensors), "m");
  }

  const Schema& schema() const { return result.pipeline.schema; }
  double score(Metric metric) const { return result.metrics.find(metric).value(); }
  double score_on(const std::string& csv, Metric metric) {
    return evaluate({result.pipeline}, table_of(csv), notes).find(metric).value();
  }
  Predictions predict(const std::string& csv) const {
    return predictions_of(result.pipeline, table_of(csv));
  }

  Table table;
  Notes notes;
  TrainResult result;
};

// This many days after Monday, 6 January 2020.
inline std::string date_after(double days) { return format_date(18'267 + days); }

}  // namespace workings::test
