#include <gmock/gmock.h>

#include <cmath>

#include "formats/model_file.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

Pipeline network_of(const std::string& layers, const std::string& loss = "squared") {
  return read_model(
      R"({"model": "network", "loss": ")" + loss + R"(", "layers": [)" + layers + "]}", "m");
}

Predictions predictions_of(const Pipeline& pipeline, const char* rows) {
  Notes notes;
  return predict_table(pipeline, test::table_of(rows), std::nullopt, notes);
}

TEST(TypedByHand, AClassifierGivesHandWorkedValues) {
  const Pipeline pipeline = network_of(R"(
    {"type": "dense", "weights": [[1, -1, 1], [1, 1, 0]], "bias": [-5, 0]},
    {"type": "relu"},
    {"type": "dense", "weights": [[2, 0], [0, 2], [1, 1]]})",
                                       "cross_entropy");
  EXPECT_THAT(pipeline.schema.target.classes, ElementsAre("0", "1", "2"));
  // The hidden layer is relu(−1, 3), so the scores are 0, 6 and 3.
  for (const char* rows : {"2,1,3\n", "2,1,3,0\n", "a,b,c\n2,1,3\n", "0 1:2 2:1 3:3\n"}) {
    const Predictions predictions = predictions_of(pipeline, rows);
    EXPECT_THAT(predictions.values, ElementsAre(1)) << rows;
    EXPECT_THAT(std::span(predictions.scores.view().row(0), 3), ElementsAre(0, 6, 3));
    EXPECT_NEAR(predictions.probabilities(0, 1), std::exp(6) / (1 + std::exp(6) + std::exp(3)),
                1e-6);
  }
}

TEST(TypedByHand, OneOutputIsARegression) {
  const Pipeline pipeline = network_of(R"({"type": "dense", "weights": [[2, -1]], "bias": [0.5]})");
  EXPECT_THAT(predictions_of(pipeline, "3,1\n0,2\n").values, ElementsAre(5.5, -1.5));
  const std::pair<const char*, const char*> faults[] = {
      {"1,2,3,4\n", "the model takes 2 inputs by position"},
      {"1,2\n3,\n", "line 2, column 2: this cell is missing"},
      {"1,2\n3e38,0\n", "line 2: the numbers in this row are so large"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(error_of([&] { predictions_of(pipeline, fault.first); }), HasSubstr(fault.second));
  }
}

TEST(TypedByHand, SlipsAreNamedWithTheirPlace) {
  const std::string dense = R"({"type": "dense", "weights": [[1, 2]]})";
  const std::pair<std::string, const char*> cases[] = {
      {"", "m: layers: a network needs a layer"},
      {R"({"type": "dense"})", "layers[1]: 'weights' is missing"},
      {R"({"type": "dense", "weights": [[1, 2], [3]]})", "layers[1].weights[2]: expected 2 num"},
      {R"({"type": "dense", "weights": [1, 2]})", "weights[1]: expected a list of numbers"},
      {R"({"type": "dense", "weights": [[]]})", "weights: expected a list of numbers"},
      {R"({"type": "dense", "weights": [[1e39]]})", "weights[1]: this number is too large"},
      {R"({"type": "dense", "weights": [[1]], "bias": [1, 2]})", "bias: expected 1 number, but"},
      {R"({"type": "dense", "weights": [[1]], "biases": [1]})", "'biases' is not one of"},
      {dense + "," + dense, "layers[2].weights: each row needs 1 number"},
      {dense + R"(, {"type": "rleu"})", "layers[2].type: 'rleu' is not one of dense"},
      {dense + R"(, {"type": "softmax"})", "softmax can only come last, with the loss cross_ent"},
      {R"({"type": "relu"},)" + dense, "layers[1]: relu cannot come here"},
      {dense + ",\n", "m, line 2, column 1: this is not valid JSON"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(error_of([&] { network_of(fault.first); }), HasSubstr(fault.second));
  }
  EXPECT_THAT(error_of([&] { network_of(dense, "cross_entropy"); }), HasSubstr("at least two"));
}

}  // namespace
}  // namespace workings
