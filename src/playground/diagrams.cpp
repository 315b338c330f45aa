#include "playground/diagrams.h"

#include <algorithm>

#include "explain/trees/path.h"
#include "models/network/edges.h"
#include "render/page.h"

namespace workings {
namespace {

// A signed byte for each value, which is ±127 at `largest`.
void append_levels(std::string& bytes, double value, double largest) {
  bytes += static_cast<char>(largest > 0 ? std::lround(127 * value / largest) : 0);
}

// Each neuron's picture has its own scale, except that probabilities keep theirs.
Json neuron_column(ConstView outputs, const char* role, Reply& reply) {
  const bool are_probabilities = std::ranges::count(name_list("gate", "classes"), role) > 0;
  std::string bytes;
  for (size_t j = 0; j < outputs.cols; ++j) {
    float largest = are_probabilities ? 1 : 0;
    for (size_t r = 0; r < outputs.rows; ++r) largest = std::max(largest, std::abs(outputs(r, j)));
    for (size_t r = 0; r < outputs.rows; ++r) append_levels(bytes, outputs(r, j), largest);
  }
  return {{"role", role}, {"neurons", outputs.cols}, {"pictures", reply.attach(bytes)}};
}

// Input by input.
void add_weights(const Dense& dense, const float* parameters, Json& column) {
  for (size_t k = 0; k < dense.inputs; ++k) {
    for (size_t j = 0; j < dense.outputs; ++j)
      column["weights"].push_back(dense.weights(parameters)(k, j));
  }
}

// An edge's strength is half the range of its function over its input's grid.
void add_curves(const Kan& kan, const float* parameters, Json& column, Reply& reply) {
  constexpr size_t samples = 20;
  const ConstView ends = kan.ends.weights(parameters);
  std::string bytes;
  for (size_t k = 0; k < ends.cols; ++k) {
    std::vector<double> xs;
    for (size_t s = 0; s < samples; ++s)
      xs.push_back(std::lerp(ends(0, k), ends(1, k), static_cast<double>(s) / (samples - 1)));
    for (size_t j = 0; j < kan.edges.outputs; ++j) {
      const std::vector<double> values = edge_values(kan, parameters, k, j, xs);
      const auto [low, high] = std::ranges::minmax(values);
      for (const double value : values)
        append_levels(bytes, value - (low + high) / 2, (high - low) / 2);
      column["weights"].push_back((high - low) / 2);
    }
  }
  column["curves"] = reply.attach(bytes);
}

}  // namespace

Json network_diagram(const Network& network, const Features& pixels, size_t side, Reply& reply) {
  Recorder recorded;
  network.predict(pixels, all_rows(row_count(pixels)), &recorded);
  const float* parameters = network.parameters().data();
  Json columns = Json::array({neuron_column(recorded["x"], "inputs", reply)});
  for (size_t l = 1; const Layer& layer : network.layers()) {
    if (const auto* mixture = layer.as<Mixture>()) {
      add_weights(mixture->gate, parameters,
                  columns.emplace_back(neuron_column(recorded["p1"], "gate", reply)));
    }
    const bool is_last = l == network.layers().size();
    const char* role = !is_last ? "hidden" : network.gives_probabilities() ? "classes" : "output";
    Json& column = columns.emplace_back(
        neuron_column(recorded[is_last ? "y_hat" : "a" + std::to_string(l++)], role, reply));
    if (const auto* dense = layer.without_skip().as<Dense>())
      add_weights(*dense, parameters, column);
    if (const auto* kan = layer.as<Kan>()) add_curves(*kan, parameters, column, reply);
  }
  return {{"side", side}, {"columns", columns}};
}

Json tree_diagram(const TreeEnsemble& model, const Schema& schema, const Table& table) {
  const Tree& tree = model.parts().trees.back();
  const bool holds_proportions =
      schema.target.task != Task::regression && !model.parts().is_boosted();
  const Source source{schema, table, match_columns(schema, table, std::nullopt)};
  return plain_plot_json(tree_picture(source, tree, std::array{0U}, [&](uint32_t leaf) {
                           return leaf_summary(tree, leaf, schema.target, holds_proportions);
                         }).plot);
}

}  // namespace workings
