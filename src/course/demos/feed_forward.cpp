#include <fmt/core.h>

#include "base/strings.h"
#include "course/demos/demos.h"

namespace workings {
namespace {

size_t parameters_in(const std::vector<Layer>& layers) {
  return Network(layers, Loss::squared).parameter_count();
}

// Of a weight by a value. Only a few of an edge's B-splines are not 0, and only k experts run.
size_t products_in(const std::vector<Layer>& layers) {
  size_t count = 0;
  for (const Layer& layer : layers) {
    if (const auto* mixture = layer.as<Mixture>()) {
      count += mixture->gate.inputs * mixture->gate.outputs +
               mixture->top_k * products_in(mixture->experts[0]);
    } else {
      const auto* kan = layer.as<Kan>();
      count += layer.inputs() * layer.outputs() * (kan != nullptr ? kan->shape.terms() : 1);
    }
  }
  return count;
}

}  // namespace

Section feed_forward_demo(const Table& table, const DemoRuns& runs) {
  Section section{.table = {{Text()},
                            {tr("parameters in one feed-forward network")},
                            {tr("the share of all these networks in the model's parameters")},
                            {tr("multiplications for each token")},
                            {tr("accuracy on the held-out samples")},
                            {tr("cross-entropy on the held-out samples")}}};
  for (const auto& [name, options] : runs) {
    const auto study = study_of(table, options);
    const auto* network = study->pipeline.model.find<Network>();
    const auto* classes = std::get_if<ClassMetrics>(&study->metrics.figures);
    if (network == nullptr || network->transformer() == nullptr || classes == nullptr ||
        study->scored_on != ScoredOn::holdout)
      throw Error(tr("this figure needs a Transformer, classes, and the option holdout"));
    const std::vector<TransformerBlock>& blocks = network->transformer()->blocks;
    const std::vector<Layer> layers(blocks[0].feed_forward.begin() + 1,
                                    blocks[0].feed_forward.end());
    const size_t parameters = parameters_in(layers);
    const double share = static_cast<double>(blocks.size() * parameters) /
                         static_cast<double>(network->parameter_count());
    const std::vector<Text> column{
        name,
        std::to_string(parameters),
        percent(share, 0),
        std::to_string(products_in(layers)),
        percent(classes->accuracy, 0),
        fmt::format("{:.2f}", study->metrics.find(Metric::log_loss).value())};
    for (size_t r = 0; r < column.size(); ++r) section.table[r].push_back(column[r]);
  }
  return section;
}

}  // namespace workings
