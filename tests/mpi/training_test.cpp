#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/schema.h"
#include "pipeline/replay.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/tables.h"
#include "support/thread_ranks.h"
#include "workflow/reading.h"
#include "workflow/selection/search.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

class SeveralRanks : public testing::Test {
 protected:
  struct Trained {
    TrainResult result;
    Notes notes;
  };

  // Rank 0's. All must have the same bits.
  Trained on(size_t count, const OptionValues& values, const std::string& labels = "") const {
    std::vector<Trained> all(count);
    on_ranks(count, [&](const Communicator& communicator) {
      auto& [result, notes] = all[communicator.rank()];
      const TrainOptions options = parse_options(values);
      Notes repeated;
      ReadOptions read = parse_read_options(values);
      read.labels = labels;
      const Table table = read_on_every_rank(folder.path("t"), read, communicator, notes);
      const TrainingSet set = make_training_set(table, options, nullptr, repeated);
      EXPECT_LE(row_count(set.examples.features), divide_up(table.rows, count));
      result = train({table, options}, notes);
    });
    for (const Trained& own : all)
      EXPECT_EQ(own.result.fit.model.weights_hash(), all[0].result.fit.model.weights_hash());
    return all[0];
  }

  void expect_the_result_of_one(size_t count, const OptionValues& values,
                                const std::string& labels = "") const {
    const Trained one = on(1, values, labels);
    const Trained many = on(count, values, labels);
    EXPECT_EQ(text_of(many.notes), text_of(one.notes));
    const auto& found = std::get<NetworkResult>(many.result.fit.result);
    const auto& wanted = std::get<NetworkResult>(one.result.fit.result);
    EXPECT_EQ(std::tie(found.epochs, found.edges, found.expert_loads),
              std::tie(wanted.epochs, wanted.edges, wanted.expert_loads));
    EXPECT_EQ(many.result.metrics.rows, one.result.metrics.rows);
    EXPECT_NEAR(loss_in(many.result.metrics), loss_in(one.result.metrics), 1e-4);
    EXPECT_EQ(write_schema(many.result.pipeline.schema), write_schema(one.result.pipeline.schema));
    EXPECT_THAT(weights_in(many), testing::Pointwise(testing::FloatNear(1e-4), weights_in(one)));
  }

  static double loss_in(const Metrics& metrics) {
    const auto* classes = std::get_if<ClassMetrics>(&metrics.figures);
    return classes != nullptr ? *classes->log_loss
                              : std::get<RegressionMetrics>(metrics.figures).rmse;
  }

  // Without the padding, which holds nothing.
  static std::vector<float> weights_in(const Trained& trained) {
    const auto& network = trained.result.fit.model.get<Network>();
    std::vector<float> weights;
    for (const Layer& layer : network.layers()) {
      Layer::for_blocks(layer, [&](const Dense& block, Role) {
        const ConstView rows = block.weights(network.parameters().data());
        for (size_t r = 0; r < block.stored_rows(); ++r)
          weights.insert(weights.end(), rows.row(r), rows.row(r) + rows.cols);
      });
    }
    return weights;
  }

  TempFolder folder;
  Random random = test_random(0);
  const OptionValues brief{{"hidden", "5"}, {"epochs", "2"}, {"optimizer", "momentum"}};
};

// With batches of 4, a rank often has none of the rows.
TEST_F(SeveralRanks, EveryKindOfLayerLearnsAsOnOne) {
  folder.write("t", csv_of(random_examples(90, 6, 3, random)));
  for (const auto& [name, own] : layer_kinds()) {
    for (const auto& [count, batch] : {std::pair{2, "16"}, {3, "4"}}) {
      SCOPED_TRACE(name + " in batches of " + batch);
      expect_the_result_of_one(count,
                               merged(own, merged({{"batch", batch}, {"lr", "0.002"}}, brief)));
    }
  }
}

TEST_F(SeveralRanks, EveryOptimizerAndWayOfStoppingAgrees) {
  folder.write("t", csv_of(random_examples(1500, 6, 0, random)));
  for (const Optimizer optimizer : all_values<Optimizer>()) {
    SCOPED_TRACE(name_of(optimizer));
    expect_the_result_of_one(2, merged({{"optimizer", name_of(optimizer)},
                                        {"batch", "full"},
                                        {"l2", "0.01"},
                                        {"early-stopping", "true"}},
                                       brief));
  }
  expect_the_result_of_one(
      2, {{"hidden", "0"}, {"refit", "true"}, {"optimizer", "sgd"}, {"lr", "0.1"}});
}

// With columns that no rank could judge by its shard alone.
TEST_F(SeveralRanks, AnUntidyTableGetsTheSameSchema) {
  folder.write("t", lines_of("n;x;far;same;kind;rare;day;name;empty;w;y;", 9001, [&](int r) {
                 return fmt::format(
                     "{};{};{},5;14,62;{};{};{:02}/03/{};name {};;{};{};", r + 1,
                     r % 7 == 0 ? "NA" : fmt::format("{},{:04}", r % 11 - 5, random.below(9999)),
                     1'000'000 + random.below(50'000),
                     r % 3 == 0   ? "a"
                     : r % 3 == 1 ? "b"
                                  : "c",
                     r == 5000 ? "3" : "", 1 + r % 28, 1900 + r % 200, r, 1 + r % 2,
                     r % 50 == 1  ? ""
                     : r == 4     ? "once"
                     : r % 2 == 0 ? "even"
                                  : "odd");
               }));
  expect_the_result_of_one(
      3, merged({{"target", "y"}, {"weight", "w"}, {"class-weight", "balanced"}}, brief));
  expect_the_result_of_one(
      2, merged({{"target", "x"}, {"scale", "minmax"}, {"categorical", "w"}, {"lr", "0.0001"}},
                brief));
}

TEST_F(SeveralRanks, SparseRowsAndImagesAreShardedToo) {
  folder.write("t", lines_of("1 0:1 30:2", 60, [&](int r) {
                 return fmt::format("{} {}:{} 9:1", r % 2, 1 + r % 5, random.uniform());
               }));
  expect_the_result_of_one(2, merged({{"scale", "zscore"}}, brief));

  std::string images("\0\0\x08\x03\0\0\0\x29\0\0\0\x03\0\0\0\x03", 16);
  std::string labels("\0\0\x08\x01\0\0\0\x29", 8);
  for (int pixel = 0; pixel < 41 * 9; ++pixel) images += static_cast<char>(random.below(256));
  for (int row = 0; row < 41; ++row) labels += static_cast<char>(row % 3);
  folder.write("t", images);
  expect_the_result_of_one(3, merged({{"scale", "zscore"}, {"model", "cnn"}}, brief),
                           folder.write("l", labels));
}

TEST_F(SeveralRanks, OneProcessKnowsTheirData) {
  folder.write("t", csv_of(random_examples(50, 6, 3, random)));
  const Pipeline pipeline = on(3, brief).result.pipeline;
  EXPECT_EQ(same_training_set(pipeline, read_table(folder.path("t")), "--step").hash(),
            pipeline.training->data_hash);
}

TEST_F(SeveralRanks, ATestFileIsScoredAndDescribedAsOnOne) {
  const auto rows = [](int count, const char* rare) {
    return lines_of("x,c,y", count, [&](int r) {
      return fmt::format("{},{},{}", r % 13 / 7.0, r == 3 ? rare : r % 3 == 0 ? "a" : "b", r % 2);
    });
  };
  folder.write("t", rows(60, "a"));
  folder.write("u", rows(11, "new"));
  const auto score = [&](const Communicator& communicator) {
    Notes notes;
    const Table table = read_on_every_rank(folder.path("t"), {}, communicator, notes);
    const Table test = read_on_every_rank(folder.path("u"), {}, communicator, notes);
    const double loss = loss_in(train({table, parse_options(brief), &test}, notes).metrics);
    EXPECT_THAT(text_of(notes), HasSubstr("in 1 row, 'c' is a category that the model never saw"));
    return loss;
  };
  const double alone = score(Communicator::self);
  on_ranks(3, [&](const Communicator& own) { EXPECT_NEAR(score(own), alone, 1e-4); });
}

TEST_F(SeveralRanks, AFaultIsNamedWithItsLine) {
  folder.write("t", lines_of("x,y", 60, [](int r) {
                 return fmt::format("{},{}", r == 41 ? "oops" : std::to_string(r / 7.0), r % 2);
               }));
  EXPECT_THAT(error_of([&] { on(2, brief); }),
              HasSubstr("line 43, column 1: 'oops' is not a number"));
  folder.write("t", "x,y\n1,a\n2,b\n");
  EXPECT_THAT(error_of([&] { on(3, brief); }), HasSubstr("fewer rows than the 3 ranks"));
  folder.write("u", "x,y\n1,a\n2,b\n3,a\n");
  const auto read_two_files = [&](const Communicator& communicator) {
    Notes notes;
    read_on_every_rank(folder.path(communicator.is_root() ? "t" : "u"), {}, communicator, notes);
  };
  EXPECT_THAT(error_of([&] { on_ranks(2, read_two_files); }), HasSubstr("see different files"));
}

TEST_F(SeveralRanks, TheyFindTheOutliersTailsAndDuplicatesThatOneProcessDoes) {
  std::string rows;
  for (int r = 0; r < 80; ++r) {
    const double size = std::exp(2 * random.normal());
    rows += fmt::format("{},{},{},7,{}\n", 500 + r, size, r == 9 ? -9999 : random.normal(),
                        r % 5 == 0   ? "\"NA\""
                        : r % 5 == 1 ? "NA"
                                     : "EU");
    rows.insert(rows.size() - 1, fmt::format(",{}", r == 20 ? 1e9 : std::log(size)));
  }
  folder.write("t", "no,size,level,same,region,y\n" + rows + rows);
  const auto describe = [&](const Communicator& communicator) {
    Notes notes;
    const TrainingSet set =
        make_training_set(read_on_every_rank(folder.path("t"), {}, communicator, notes),
                          parse_options({{"holdout", "0.2"}}), nullptr, notes);
    EXPECT_EQ(set.schema.inputs.size(), 3);
    EXPECT_TRUE(set.schema.numeric_transform(0).asinh);
    EXPECT_FALSE(set.schema.numeric_transform(1).inliers.contains(-9999));
    EXPECT_EQ(set.examples.groups.at(85), 5);
    return set.hash() + text_of(notes);
  };
  const std::string alone = describe(Communicator::self);
  on_ranks(3, [&](const Communicator& communicator) { EXPECT_EQ(describe(communicator), alone); });
}

}  // namespace
}  // namespace workings
