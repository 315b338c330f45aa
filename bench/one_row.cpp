// one_row TRAIN TEST SEED fits the default forest, and times the prediction of single rows.
#include <fmt/core.h>

#include "base/stopwatch.h"
#include "pipeline/train.h"

int main(int count, char** arguments) try {
  using namespace workings;
  if (count != 4) return 2;
  const Table table = read_table(arguments[1]);
  const Table test = read_table(arguments[2]);
  Notes notes;
  const TrainResult result =
      train({table, parse_options({{"model", "forest"}, {"seed", arguments[3]}}), &test}, notes);
  const Features features = make_test_set(result.pipeline.schema, test, {}, notes).features;
  std::vector<double> times;
  for (Row row = 0; row < 300; ++row) {
    const Stopwatch clock;
    result.pipeline.model->predict(features, {&row, 1});
    times.push_back(clock.seconds());
  }
  fmt::print(R"({{"fit_seconds": {}, "metrics": {{"accuracy": {}}}}})", median(times),
             std::get<ClassMetrics>(result.metrics.figures).accuracy);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
