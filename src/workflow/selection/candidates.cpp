#include "pipeline/selection/candidates.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/svm/training.h"
#include "pipeline/kinds.h"

namespace workings {
namespace {

constexpr std::array quickest_first{ModelKind::tree,  ModelKind::logistic, ModelKind::linear,
                                    ModelKind::boost, ModelKind::forest,   ModelKind::mlp,
                                    ModelKind::svm,   ModelKind::kan,      ModelKind::perceptron,
                                    ModelKind::moe,   ModelKind::cnn};
// Matrix products gain on trees as a table widens, and logistic regression converges ever slower.
constexpr size_t wide_features = 300;
constexpr std::array quickest_first_if_wide{
    ModelKind::mlp,      ModelKind::tree,       ModelKind::linear, ModelKind::forest,
    ModelKind::svm,      ModelKind::perceptron, ModelKind::moe,    ModelKind::cnn,
    ModelKind::logistic, ModelKind::boost,      ModelKind::kan};
constexpr size_t most_kernel_rows = 30'000;
constexpr size_t most_network_features = 10'000;
constexpr size_t most_kan_features = 500;

// Empty if the kind is quick enough.
Text why_too_slow(ModelKind kind, size_t rows, size_t features) {
  if (kind == ModelKind::svm && rows > most_kernel_rows)
    return tr("too slow on more than {0} rows", most_kernel_rows);
  const size_t most = kind == ModelKind::kan ? most_kan_features : most_network_features;
  if ((is_network(kind) || has_trees(kind)) && features > most)
    return tr("too slow on more than {0} features", most);
  return {};
}

// The first is the kind's own starting point.
std::vector<OptionValues> variations(ModelKind kind, const TrainingSet& whole) {
  const Features& features = whole.examples.features;
  const size_t width = feature_count(features);
  const size_t columns = whole.schema.input_count();
  const bool regression = whole.examples.task == Task::regression;
  switch (kind) {
    case ModelKind::tree: return {{{"min-leaf", "5"}}, {{"max-depth", "4"}}, {}};
    case ModelKind::logistic: return {{}, {{"C", "0.03"}}, {{"C", "30"}}};
    case ModelKind::linear: return {{}, {{"l2", "0.1"}}};
    case ModelKind::boost: return {{}, {{"leaves", "6"}}, {{"lr", "0.05"}}};
    case ModelKind::forest:
      return {{},
              {{"max-features", std::to_string(divide_up(columns, regression ? 3 : 2))}},
              {{"min-leaf", "3"}}};
    case ModelKind::mlp: return {{}, {{"hidden", "256,256"}, {"dropout", "0.2"}}};
    case ModelKind::svm: {
      if (width > most_network_features) return {{{"kernel", "linear"}}};
      const double gamma = gamma_for_scale(features, whole.rows.train);
      return {{},
              {{"C", "10"}},
              {{"gamma", fmt::format("{:.2g}", gamma / 4)}},
              {{"C", "3"}, {"gamma", fmt::format("{:.2g}", gamma * 3)}}};
    }
    case ModelKind::kan: return {{}, {{"hidden", "8"}}};
    case ModelKind::perceptron: return {{{"epochs", "20"}}, {{"epochs", "100"}}};
    case ModelKind::moe: return {{{"hidden", "64"}}, {{"hidden", "64"}, {"experts", "4"}}};
    case ModelKind::cnn: return {{}, {{"filters", "32,64"}}};
    case ModelKind::kmeans: break;
  }
  throw UsageError(tr("cross-validation needs a target, and this model has none"));
}

}  // namespace

std::vector<OptionValues> candidates_for(const TrainingSet& whole, const Table& table,
                                         const TrainOptions& options, std::vector<ModelKind> kinds,
                                         Notes& notes) {
  const Task task = whole.examples.task;
  const auto suits = [&](ModelKind kind) { return kind_of(kind).task.value_or(task) == task; };
  const bool has_images = table.has_images() || options.network.image;
  for (const ModelKind kind : kinds) {
    if (!suits(kind))
      throw UsageError(tr("--model {0} does not suit {1}", name_of(kind), name_of(task)));
  }
  if (kinds.empty()) {
    const auto& order =
        whole.schema.width() > wide_features ? quickest_first_if_wide : quickest_first;
    std::ranges::copy_if(order, std::back_inserter(kinds), [&](ModelKind kind) {
      if (!suits(kind) || (kind == ModelKind::cnn && !has_images)) return false;
      const Text why = why_too_slow(kind, whole.rows.train.size(), whole.schema.width());
      if (!why.empty())
        notes.push_back(tr("skipped {0}: {1}; --models can ask for it", name_of(kind), why));
      return why.empty();
    });
  }
  std::vector<std::pair<size_t, OptionValues>> in_rounds;
  for (const ModelKind kind : kinds) {
    for (size_t round = 0; OptionValues own : variations(kind, whole)) {
      own["model"] = name_of(kind);
      in_rounds.emplace_back(round++, own);
    }
  }
  std::ranges::stable_sort(in_rounds, {}, &std::pair<size_t, OptionValues>::first);
  std::vector<OptionValues> candidates;
  for (const auto& [round, own] : in_rounds) {
    if (std::ranges::count(candidates, own) == 0) candidates.push_back(own);
  }
  return candidates;
}

}  // namespace workings
