#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "formats/model_file.h"
#include "pipeline/replay.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "support/tables.h"
#include "support/trees.h"
#include "workflow/compare.h"
#include "workflow/explain.h"
#include "workflow/selection/exchange.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

// A line suits one part of its target, and a tree the other.
Table line_and_step(int rows, bool has_classes) {
  Random random = test_random(rows);
  return table_of(lines_of("a,b,c,kind,y", rows, [&](int r) {
    const double a = random.normal();
    const double b = random.normal();
    const double c = random.normal();
    const double y = a + b + (std::abs(c) < 0.7 ? 2 : 0) + 0.5 * random.normal();
    return fmt::format("{:.3f},{},{:.3f},k{},{}", a, r % 20 == 0 ? "" : fmt::format("{:.3f}", b), c,
                       r % 4,
                       has_classes ? (y < 0   ? "low"
                                      : y < 2 ? "middle"
                                              : "high")
                                   : fmt::format("{:.3f}", y));
  }));
}

OptionValues few_candidates(bool has_classes, OptionValues more = {}) {
  more["cv"] = "3";
  more["candidates"] =
      std::string("--model boost --preset tuned --lr 0.3 --leaves 4; --model ") +
      (has_classes ? "logistic" : "linear") +
      "; --model mlp --preset tuned --hidden 8 --lr 0.03 --dropout 0.2; --model tree --max-depth 2";
  return more;
}

Comparison compared(const Table& table, const OptionValues& values,
                    ProgressListener listener = {}) {
  Notes notes;
  CompareRequest request{table, parse_compare_options(values)};
  request.listener = std::move(listener);
  return compare(request, notes);
}

std::string file_of(const Pipeline& pipeline) {
  return write_model(pipeline, ModelFormat::safetensors);
}

std::string rebuilt_file(const Pipeline& ensemble, const Table& table) {
  Notes notes;
  return file_of(train({table, recorded_options(ensemble)}, notes).pipeline);
}

TEST(Ensemble, PredictsTheWeightedMeanOfItsModelsFromAnyFile) {
  for (const bool has_classes : {false, true}) {
    const Table table = line_and_step(240, has_classes);
    const Comparison found = compared(table, few_candidates(has_classes));
    const Pipeline& ensemble = found.best.pipeline;
    ASSERT_GT(ensemble.members.size(), 1);
    const size_t outputs = ensemble.model.outputs();
    std::vector<double> wanted(table.rows * outputs);
    for (size_t m = 0; m < ensemble.members.size(); ++m) {
      ASSERT_EQ(ensemble.members[m].models.size(), 3);
      for (const Pipeline& model : ensemble.members[m].models) {
        const Predictions own = predictions_of(model, table);
        for (size_t at = 0; at < wanted.size(); ++at)
          wanted[at] += ensemble.model.get<Blend>().weights()[m] / 3 *
                        answer_of(own, at / outputs, at % outputs);
      }
    }
    for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
      Pipeline loaded = read_model(write_model(ensemble, format), "m");
      EXPECT_EQ(file_of(loaded), file_of(ensemble));
      loaded.decision = {};
      const Predictions answers = predictions_of(loaded, table);
      for (size_t at = 0; at < wanted.size(); ++at)
        ASSERT_NEAR(answer_of(answers, at / outputs, at % outputs), wanted[at], 1e-6);
    }
    EXPECT_EQ(ensemble.intervals.has_value(), !has_classes);
  }
}

TEST(Ensemble, ItsWorksheetBlendsWhatEachMembersOwnSheetAnswers) {
  for (const bool has_classes : {false, true}) {
    const Table table = line_and_step(240, has_classes);
    const Pipeline ensemble = compared(table, few_candidates(has_classes)).best.pipeline;
    Notes notes;
    const Worksheet sheet = explain_row(ensemble, {table, {20}}, notes);
    EXPECT_TRUE(is_laid_out(sheet));
    ASSERT_EQ(sheet.parts.size(), ensemble.members.size());
    EXPECT_EQ(values_of(sheet, "prediction")[0], predictions_of(ensemble, table).values[20]);
    for (size_t m = 0; m < sheet.parts.size() && !has_classes; ++m) {
      const Worksheet& own = sheet.parts[m];
      EXPECT_NEAR(values_of(own, own.find("prediction") ? "prediction" : "y_hat")[0],
                  values_of(sheet, "model_answers")[3 * m], 1e-5);
    }
  }
}

TEST(Ensemble, IsBuiltAgainFromItsRecordOnAnyThreads) {
  const Table table = line_and_step(200, true);
  const Pipeline ensemble = compared(table, {{"models", "svm,logistic,forest,ensemble"},
                                             {"class-weight", "balanced"},
                                             {"cv", "2"}})
                                .best.pipeline;
  ASSERT_TRUE(ensemble.is_ensemble());
  with_threads(1, [&] { EXPECT_EQ(rebuilt_file(ensemble, table), file_of(ensemble)); });
}

TEST(Ensemble, AfterASampleOrASplitInTimeItsMembersLearnFromEveryRow) {
  const Table table = line_and_step(500, false);
  for (const OptionValues& more : {OptionValues{{"sample", "200"}}, OptionValues{{"time", "a"}}}) {
    const TrainResult best = compared(table, few_candidates(false, more)).best;
    ASSERT_TRUE(best.pipeline.is_ensemble());
    EXPECT_EQ(best.fit.rows, 500);
    for (const Member& member : best.pipeline.members) {
      ASSERT_EQ(member.models.size(), 1);
      const auto* trees = member.models[0].model.find<TreeEnsemble>();
      EXPECT_TRUE(trees == nullptr || trees->parts().trees[0].rows(0) == 500);
    }
    EXPECT_EQ(rebuilt_file(best.pipeline, table), file_of(best.pipeline));
  }
}

TEST(Ensemble, ARunThatIsCutShortIsTheShorterRun) {
  const Table table = line_and_step(200, false);
  for (const auto& [kind, length] : {std::pair{"boost", "trees"}, {"mlp", "epochs"}}) {
    const auto file = [&, own_kind = kind, name = length](const char* count, int stop) {
      TrainRequest request{
          table, parse_options({{"model", own_kind}, {"preset", "tuned"}, {name, count}})};
      request.is_time_up = [asked = 0, stop]() mutable { return ++asked == stop; };
      Notes notes;
      return file_of(train(request, notes).pipeline);
    };
    EXPECT_EQ(file("50", 4), file("4", 0)) << kind;
  }
}

TEST(Ensemble, AnInterruptionKeepsTheBlendSoFar) {
  const Table table = line_and_step(240, false);
  const Comparison found = compared(table, few_candidates(false), [](const Progress& progress) {
    if (progress.fraction > 0.55) throw Interrupted();
  });
  EXPECT_TRUE(found.best.interrupted);
  EXPECT_EQ(found.tried.size(), 2);
  EXPECT_EQ(found.best.pipeline.members.size(), 2);
  EXPECT_EQ(predictions_of(read_model(file_of(found.best.pipeline), "m"), table).values.size(),
            240);
}

TEST(Ensemble, WorkersGiveTheSameModel) {
  const Table table = line_and_step(150, true);
  CompareRequest request{table, parse_compare_options(few_candidates(true))};
  Notes notes;
  const std::string alone = file_of(compare(request, notes).best.pipeline);
  size_t sent = 0;
  request.workers = {2, [&](const Workers::Job& job) {
                       const Contest contest(table, request.options, notes);
                       std::vector<std::optional<FittedCandidate>> results;
                       for (const OptionValues& own : job.candidates) {
                         // The second worker fails.
                         if (++sent == 2) {
                           results.emplace_back();
                           continue;
                         }
                         results.emplace_back(read_fitted_candidate(
                             write_fitted_candidate(fit_candidate(contest, own, {}, {}))));
                       }
                       return results;
                     }};
  EXPECT_EQ(file_of(compare(request, notes).best.pipeline), alone);
  EXPECT_EQ(sent, 3);
}

TEST(Portfolio, DropsAHopelessCandidateAfterTwoFolds) {
  Random random = test_random(5);
  const Table table = table_of(lines_of("a,b,y", 2100, [&](int) {
    const double a = random.normal();
    return fmt::format("{:.3f},{:.3f},{:.3f}", a, random.normal(), 5 * a + 0.1 * random.normal());
  }));
  const Comparison found = compared(table, {{"models", "linear,tree,ensemble"}});
  const auto is_dropped = [](const Candidate& own) { return !own.trial.is_complete(); };
  const auto dropped = std::ranges::find_if(found.tried, is_dropped);
  ASSERT_NE(dropped, found.tried.end());
  EXPECT_EQ(dropped->options.at("model"), "tree");
  EXPECT_EQ(dropped->trial.folds, 2);
}

TEST(Portfolio, StopsWhenAKindNoLongerHelps) {
  const Table exact = table_of(lines_of(
      "a,y", 80, [](int r) { return fmt::format("{},{}.5", r * 37 % 80, r * 37 % 80 * 3); }));
  const Comparison found = compared(exact, {{"models", "linear,svm,ensemble"}});
  EXPECT_THAT(found.untried, testing::IsEmpty());
  ASSERT_EQ(found.needless.size(), 2);
  EXPECT_EQ(found.needless[0].at("model"), "svm");
  EXPECT_EQ(found.best.pipeline.kind->name, "linear");
}

TEST(Ensemble, ADamagedDocumentIsRefusedWithItsPlace) {
  const Json good = write_document(
      compared(line_and_step(120, true), few_candidates(true)).best.pipeline, nullptr);
  const std::tuple<const char*, Json, const char*> faults[] = {
      {"/weights/0", 7, "add up to 1"},
      {"/members", Json::array(), "weights"},
      {"/members/0/models", Json::array(), "members[1]"},
      {"/members/0/models/0/schema/number", 0, "number"},
      {"/members/0/models/0/model", "ensemble", "models[1]"},
      {"/member_schemas/0/target/classes/0", "other", "does not suit"}};
  for (const auto& [path, value, cause] : faults) {
    Json document = good;
    document[Json::json_pointer(path)] = value;
    EXPECT_THAT(error_of([&] { read_model({document, "m"}); }), HasSubstr(cause)) << path;
  }
}

}  // namespace
}  // namespace workings
