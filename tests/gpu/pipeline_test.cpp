#include <gmock/gmock.h>

#include "formats/model_file.h"
#include "support/every_gpu.h"
#include "support/program.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

using GpuPipeline = OnEveryGpu;
INSTANTIATE_TEST_SUITE_P(, GpuPipeline, GpuPipeline::gpus(), GpuPipeline::name);

TEST_P(GpuPipeline, GivesAnOrdinaryModelFile) {
  const Table table = read_table(source_path("examples/penguins.csv"));
  for (OptionValues values : {OptionValues{{"hidden", "16"}}, OptionValues{{"model", "svm"}}}) {
    values.insert({{"target", "species"}, {"device", "cuda"}});
    Notes notes;
    const TrainResult result = train({table, parse_options(values)}, notes);
    EXPECT_GT(std::get<ClassMetrics>(result.metrics.figures).accuracy, 0.95);
    const Pipeline loaded = read_model(write_model(result.pipeline, ModelFormat::safetensors), "m");
    EXPECT_FALSE(loaded.training->options.contains("device"));
    EXPECT_THAT(loaded.training->engine, testing::EndsWith(", cuda"));
    const Features features = make_test_set(loaded.schema, table, {}, notes).features;
    EXPECT_EQ(predict_rows(loaded, table, features, all_rows(table.rows), Device::cuda).values,
              predictions_of(loaded, table).values);
  }
}

using DeviceOption = ProgramTest;

TEST_F(DeviceOption, NeverFallsBack) {
  for (const std::string kind : {"mlp", "svm"}) {
    output("train iris.csv --device cpu -o m --model " + kind);
    for (const std::string& line :
         {"train iris.csv -o n --model " + kind, std::string("predict m iris.csv")}) {
      const Outcome outcome = shell("CUDA_VISIBLE_DEVICES= workings " + line + " --device cuda");
      EXPECT_EQ(outcome.status, 1);
      EXPECT_THAT(outcome.err, testing::ContainsRegex("--device cuda: .*(no GPU|no CUDA)"));
    }
  }
  EXPECT_FALSE(folder.has("n"));
}

TEST_F(DeviceOption, NamesWhatTheGpuLacks) {
  const auto refusal = [&](const std::string& line) { return run(line + " --device cuda").err; };
  EXPECT_THAT(refusal("train iris.csv --model kan"), HasSubstr("only dense networks"));
  EXPECT_THAT(refusal("train iris.csv --pretrain"), HasSubstr("--pretrain"));
  EXPECT_THAT(refusal("train iris.csv --model svm --kernel linear"), HasSubstr("--kernel linear"));
  output("train iris.csv --model tree -o m");
  EXPECT_THAT(refusal("predict m iris.csv"), HasSubstr("only dense networks"));
}

}  // namespace
}  // namespace workings
