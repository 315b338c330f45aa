#include <gmock/gmock.h>

#include "formats/onnx/graph.h"
#include "support/errors.h"

namespace workings {
namespace {

// A tree ensemble keeps its nodes in attributes, and a network its weights in initializers.
std::string onnx_file_within(size_t most_bytes, size_t attribute_floats, size_t constant_floats) {
  onnx::Graph graph(most_bytes);
  const onnx::Value x = graph.constant(std::vector<float>(constant_floats));
  const onnx::Attribute thresholds{"nodes_values", std::vector<float>(attribute_floats)};
  graph.output("y", onnx::op("ml.TreeEnsembleRegressor", {x}, {thresholds}), {1});
  return graph.file("1");
}

TEST(OnnxSize, EveryByteOfTheFileCounts) {
  for (const auto& floats : {std::pair<size_t, size_t>{1000, 1}, {1, 1000}, {500, 500}}) {
    const auto within = [&](size_t most) {
      return onnx_file_within(most, floats.first, floats.second);
    };
    const size_t size = within(SIZE_MAX).size();
    EXPECT_EQ(within(size).size(), size);
    EXPECT_THAT(test::error_of([&] { within(size - 1); }), testing::HasSubstr("too large"));
  }
}

}  // namespace
}  // namespace workings
