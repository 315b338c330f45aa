#include "pipeline/kinds.h"

#include "models/svm/svm.h"

namespace workings {
namespace {

Kind network_kind(std::vector<std::string> options, OptionValues defaults = {}) {
  options.insert(options.end(), {"hidden", "init", "optimizer", "lr", "batch", "epochs",
                                 "early-stopping", "l1", "l2", "epsilon-in-root", "no-shuffle"});
  return {options, std::nullopt, true, fit_network, describe_network, std::move(defaults)};
}

Kind trees_kind(std::vector<std::string> options, decltype(Kind::fit) fit,
                OptionValues defaults = {}) {
  options.insert(options.end(), {"max-depth", "min-leaf"});
  return {options, std::nullopt, false, fit, describe_trees, std::move(defaults)};
}

Kind linear_kind(std::vector<std::string> options, Task task) {
  return {std::move(options), task, false, fit_linear, describe_linear};
}

Kind make_kind(ModelKind kind) {
  switch (kind) {
    case ModelKind::mlp: break;
    case ModelKind::kan:
      return network_kind({"dropout", "grid", "order", "prune"}, {{"hidden", "32"}, {"grid", "5"}});
    case ModelKind::moe:
      return network_kind({"activation", "experts", "top-k", "balance"}, {{"experts", "8"}});
    case ModelKind::cnn:
      return network_kind({"activation", "dropout", "batch-norm", "residual", "filters", "image"},
                          {{"filters", "16,32"}, {"hidden", "128"}, {"dropout", "0.25"}});
    case ModelKind::perceptron:
      return linear_kind({"init", "lr", "epochs", "no-shuffle"}, Task::classification);
    case ModelKind::logistic: return linear_kind({"C", "tol"}, Task::classification);
    case ModelKind::linear: return linear_kind({"l1", "l2", "tol"}, Task::regression);
    case ModelKind::svm:
      return {.options = {"kernel", "C", "gamma", "degree", "coef0", "nu", "epsilon", "one-class",
                          "probability", "tol", "cache-mb"},
              .scales_target = true,
              .fit = fit_svm,
              .describe = describe_svm};
    case ModelKind::tree: return trees_kind({"criterion", "max-features"}, fit_exact_trees);
    case ModelKind::forest:
      return trees_kind({"criterion", "trees", "max-features"}, fit_exact_trees);
    case ModelKind::boost:
      return trees_kind({"trees", "leaves", "lr", "l2", "early-stopping"}, fit_boosted_trees,
                        {{"l2", "1"}});
    case ModelKind::kmeans:
      return {.options = {"clusters", "starts", "tol"},
              .task = Task::clustering,
              .fit = fit_clusters,
              .describe = describe_clusters};
  }
  return network_kind({"activation", "dropout", "batch-norm", "residual", "pretrain"});
}

}  // namespace

const Kind& kind_of(ModelKind kind) {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all;
    for (const ModelKind each : all_values<ModelKind>()) all.push_back(make_kind(each));
    return all;
  }();
  return kinds[static_cast<size_t>(kind)];
}

Text describe_model(const Pipeline& pipeline) {
  return kind_of(pipeline.kind).describe(*pipeline.model);
}

std::vector<std::string> score_names(const Pipeline& pipeline) {
  const std::vector<std::string>& classes = pipeline.schema.target.classes;
  const bool two_share_one = !is_network(pipeline.kind) && pipeline.kind != ModelKind::tree &&
                             pipeline.kind != ModelKind::forest &&
                             pipeline.kind != ModelKind::kmeans;
  if (classes.size() <= (two_share_one ? 2 : 1)) return {"score"};
  const auto* svm = dynamic_cast<const Svm*>(pipeline.model.get());
  if (svm == nullptr) return classes;
  std::vector<std::string> names;
  const std::vector<size_t>& sides = svm->parts().classes;
  for (const ClassPair pair : one_vs_one_pairs(classes.size())) {
    names.push_back(classes[sides[pair.first]] + " vs " + classes[sides[pair.second]]);
  }
  return names;
}

}  // namespace workings
