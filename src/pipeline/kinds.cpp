#include "pipeline/kinds.h"

#include "models/svm/svm.h"

namespace workings {

namespace {

Kind network(std::vector<std::string> options, OptionValues defaults = {}) {
  options.insert(options.end(), {"hidden", "init", "optimizer", "lr", "batch", "epochs",
                                 "early-stopping", "l1", "l2", "epsilon-in-root", "no-shuffle"});
  return {options, std::nullopt, true, fit_network, describe_network, std::move(defaults)};
}

Kind trees(std::vector<std::string> options, decltype(Kind::fit) fit, OptionValues defaults = {}) {
  options.insert(options.end(), {"max-depth", "min-leaf"});
  return {options, std::nullopt, false, fit, describe_trees, std::move(defaults)};
}

}  // namespace

const Kind& kind_of(ModelKind kind) {
  // In the order of ModelKind.
  static const std::array<Kind, names_of(ModelKind{}).size()> kinds{{
      network({"activation", "dropout", "batch-norm", "residual", "pretrain"}),
      {{"init", "lr", "epochs", "no-shuffle"},
       Task::classification,
       false,
       fit_linear,
       describe_linear},
      {{"C", "tol"}, Task::classification, false, fit_linear, describe_linear},
      {{"l1", "l2", "tol"}, Task::regression, false, fit_linear, describe_linear},
      {{"kernel", "C", "gamma", "degree", "coef0", "nu", "epsilon", "one-class", "probability",
        "tol", "cache-mb"},
       std::nullopt,
       true,
       fit_svm,
       describe_svm},
      network({"dropout", "grid", "order", "prune"}, {{"hidden", "32"}, {"grid", "5"}}),
      network({"activation", "experts", "top-k", "balance"}, {{"experts", "8"}}),
      network({"activation", "dropout", "batch-norm", "residual", "filters", "image"},
              {{"filters", "16,32"}, {"hidden", "128"}, {"dropout", "0.25"}}),
      trees({"criterion", "max-features"}, fit_exact_trees),
      trees({"criterion", "trees", "max-features"}, fit_exact_trees),
      trees({"trees", "leaves", "lr", "l2", "early-stopping"}, fit_boosted_trees, {{"l2", "1"}}),
      {{"clusters", "starts", "tol"}, Task::clustering, false, fit_clusters, describe_clusters},
  }};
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
  for (const Duel duel : duels_among(classes.size())) {
    names.push_back(classes[sides[duel.first]] + " vs " + classes[sides[duel.second]]);
  }
  return names;
}

}  // namespace workings
