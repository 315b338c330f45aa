#include <cmath>

#include "models/network/arena.h"
#include "models/network/edges.h"

namespace workings {
namespace {

constexpr size_t most_rows = 2000;

struct Edge {
  double mean = 0;
  double deviation = 0;
  bool kept = true;
};
using Edges = std::vector<std::vector<Edge>>;  // by input and output

Edge measure(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  Edge edge{std::reduce(values.begin(), values.end()) / count};
  for (const double value : values) edge.deviation += std::pow(value - edge.mean, 2) / count;
  edge.deviation = std::sqrt(edge.deviation);
  return edge;
}

std::vector<Edges> measure_edges(const Network& network, const Features& features,
                                 const Rows& rows) {
  Rows sample;
  for (size_t r = 0; r < rows.size(); r += divide_up(rows.size(), most_rows))
    sample.push_back(rows[r]);
  std::vector<Edges> layers;
  for (const Layer& layer : network.layers()) {
    std::vector<std::vector<double>> xs(layer.inputs());
    for_predicted_blocks(network, features, sample, false, [&](const Arena& arena, Range block) {
      for (size_t i = 0; i < xs.size(); ++i) {
        for (size_t r = 0; r < block.size(); ++r)
          xs[i].push_back(arena.layers().input_of(layers.size())(r, i));
      }
    });
    Edges& edges = layers.emplace_back(xs.size());
    for (size_t i = 0; i < xs.size(); ++i) {
      for (size_t j = 0; j < layer.outputs(); ++j) {
        edges[i].push_back(
            measure(edge_values(*layer.as<Kan>(), network.parameters().data(), i, j, xs[i])));
      }
    }
  }
  return layers;
}

void drop_weak_edges(Edges& edges, double threshold) {
  double largest = 0;
  for (const auto& from : edges)
    largest = std::max(largest, std::ranges::max(from, {}, &Edge::deviation).deviation);
  for (auto& from : edges) {
    for (Edge& edge : from) edge.kept = edge.deviation >= threshold * largest;
  }
}

// The hidden nodes that have an edge on both sides; at least one.
Rows connected_nodes(const Edges& before, const Edges& after) {
  Rows nodes;
  for (Row node = 0; node < after.size(); ++node) {
    if (std::ranges::any_of(before, [&](const auto& from) { return from[node].kept; }) &&
        std::ranges::any_of(after[node], &Edge::kept)) {
      nodes.push_back(node);
    }
  }
  return nodes.empty() ? Rows{0} : nodes;
}

}  // namespace

Network prune(const Network& network, const Features& features, const Rows& rows,
              double threshold) {
  std::vector<Edges> edges = measure_edges(network, features, rows);
  for (Edges& own : edges) drop_weak_edges(own, threshold);
  std::vector<Layer> layers = network.layers();
  std::vector<Rows> nodes{all_rows(network.inputs())};
  for (size_t l = 0; l < layers.size(); ++l) {
    nodes.push_back(l + 1 < layers.size() ? connected_nodes(edges[l], edges[l + 1])
                                          : all_rows(network.outputs()));
    layers[l].core = Kan(nodes[l].size(), nodes[l + 1].size(), layers[l].as<Kan>()->shape);
  }
  Network result(layers, network.loss());
  const float* before = network.parameters().data();
  float* after = result.parameters().data();
  for (size_t l = 0; l < layers.size(); ++l) {
    const Kan& old = *network.layers()[l].as<Kan>();
    const Kan& kan = *result.layers()[l].as<Kan>();
    const View weights = kan.edges.weights(after);
    for (size_t j = 0; j < weights.cols; ++j) {
      const Row output = nodes[l + 1][j];
      double lost = 0;
      for (const auto& from : edges[l]) lost += from[output].mean;
      size_t remaining = 0;
      for (size_t i = 0; i < nodes[l].size(); ++i) {
        const Row input = nodes[l][i];
        for (const size_t end : {0, 1})
          kan.ends.weights(after)(end, i) = old.ends.weights(before)(end, input);
        if (!edges[l][input][output].kept) continue;
        for (size_t k = 0; k < kan.shape.per_input(); ++k)
          weights(kan.row_of(i, k), j) = old.edges.weights(before)(old.row_of(input, k), output);
        lost -= edges[l][input][output].mean;
        remaining = i;
      }
      // B-splines add up to 1, so this adds a constant to the edge.
      for (size_t k = 0; k < kan.shape.splines(); ++k)
        weights(kan.row_of(remaining, k), j) += static_cast<float>(lost);
    }
  }
  return result;
}

size_t count_edges(const Network& network) {
  size_t count = 0;
  for (const Layer& layer : network.layers()) {
    const Kan* kan = layer.as<Kan>();
    if (kan == nullptr) continue;
    const ConstView weights = kan->edges.weights(network.parameters().data());
    const Rows terms = all_rows(kan->shape.per_input());
    for (size_t i = 0; i < layer.inputs(); ++i) {
      for (size_t j = 0; j < layer.outputs(); ++j)
        count +=
            std::ranges::any_of(terms, [&](Row k) { return weights(kan->row_of(i, k), j) != 0; });
    }
  }
  return count;
}

}  // namespace workings
