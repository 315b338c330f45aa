#include "kernels/spline.h"
#include "pipeline/kinds.h"

namespace workings {
namespace {

void check_svm(const SvmOptions& svm) {
  for (const auto& [name, value] : {std::pair{"--C", svm.c},
                                    {"--nu", svm.nu},
                                    {"--tol", svm.tolerance},
                                    {"--cache-mb", svm.cache_mb}}) {
    require_usage(value != 0.0, tr("{0} must be more than 0", name));
  }
  require_usage(svm.nu.value_or(0) <= 1, tr("{0} must be at most 1", "--nu"));
  require_usage(svm.kernel != KernelKind::precomputed,
                tr("a precomputed kernel needs the command svm-train"));
  const auto lacks = [&](const char* name) {
    return tr("--kernel {0} does not take {1}", name_of(svm.kernel), name);
  };
  require_usage(!svm.gamma || svm.kernel != KernelKind::linear, lacks("--gamma"));
  require_usage(!svm.degree || svm.kernel == KernelKind::poly, lacks("--degree"));
  require_usage(!svm.coef0 || svm.kernel == KernelKind::poly || svm.kernel == KernelKind::sigmoid,
                lacks("--coef0"));
}

void check_layers(const NetworkOptions& network, ModelKind kind) {
  constexpr size_t most_intervals = 200;
  constexpr size_t most_experts = 256;
  const auto within = [](const char* name, size_t value, size_t most) {
    require_usage(value >= 1 && value <= most, tr("{0} must be from 1 to {1}", name, most));
  };
  for (const size_t intervals : network.grid) within("--grid", intervals, most_intervals);
  within("--order", network.order, SplineShape::highest_order);
  if (kind == ModelKind::moe) {
    within("--experts", network.experts, most_experts);
    within("--top-k", network.top_k, network.experts);
  }
  require_usage(kind != ModelKind::kan || !network.grid.empty(),
                tr("{0} must be more than 0", "--grid"));
  require_usage(kind != ModelKind::cnn || !network.filters.empty(),
                tr("{0} must be more than 0", "--filters"));
  require_usage(static_cast<float>(network.dropout) < 1,
                tr("{0} must be less than 1", "--dropout"));
  require_usage(network.balance <= 1, tr("{0} must be at most 1", "--balance"));
  require_usage(network.prune < 1, tr("{0} must be less than 1", "--prune"));
  if (!network.pretrain) return;
  require_usage(network.activation == Activation::sigmoid,
                tr("{0} needs {1}", "--pretrain", "--activation sigmoid"));
  require_usage(!network.batch_norm, tr("{0} cannot go with {1}", "--pretrain", "--batch-norm"));
  require_usage(!network.residual, tr("{0} cannot go with {1}", "--pretrain", "--residual"));
}

void check_network(const NetworkOptions& network) {
  require_usage(!network.batch_norm || network.batch.value_or(BatchSize{}).rows > 1,
                tr("{0} cannot go with {1}", "--batch-norm", "--batch 1"));
  require_usage(network.epochs.value_or(SIZE_MAX) >= network.grid.size(),
                tr("--epochs must be at least one for each grid"));
  require_usage(network.rate != 0.0, tr("{0} must be more than 0", "--lr"));
  require_usage(network.epochs != size_t{0}, tr("{0} must be more than 0", "--epochs"));
  require_usage(!network.batch || network.batch->rows > 0,
                tr("{0} must be more than 0", "--batch"));
  const auto lacks = [&](const char* name) {
    return tr("--optimizer {0} does not take {1}", name_of(network.optimizer), name);
  };
  require_usage(!network.epsilon_in_root || keeps_squares(network.optimizer),
                lacks("--epsilon-in-root"));
  if (network.optimizer != Optimizer::lbfgs) return;
  require_usage(!network.rate, lacks("--lr"));
  require_usage(!network.batch || network.batch->rows == BatchSize::full, lacks("--batch"));
  require_usage(network.l1 == 0, lacks("--l1"));
}

void check_counts(const TrainOptions& options) {
  constexpr size_t most = 1'000'000;
  const auto check = [](const char* name, std::optional<size_t> value, size_t least) {
    require_usage(value.value_or(least) >= least && value.value_or(least) <= most,
                  tr("{0} must be from {1} to {2}", name, least, size_t{most}));
  };
  check("--trees", options.trees.trees, 1);
  check("--max-depth", options.trees.max_depth, 1);
  check("--min-leaf", options.trees.min_leaf, 1);
  check("--max-features", options.trees.features, 1);
  check("--leaves", options.trees.leaves, 2);
  check("--clusters", options.kmeans.clusters, 1);
  check("--starts", options.kmeans.starts, 1);
}

void check_estimators(const TrainOptions& options) {
  for (const auto& [name, share] : {std::pair{"--momentum", options.network.momentum},
                                    {"--adam-decay", options.network.adam_decay},
                                    {"--validation-share", options.solver.validation_share}}) {
    require_usage(share.value_or(0) < 1, tr("{0} must be less than 1", name));
  }
  for (const auto& [name, is_zero] :
       {std::pair{"--most-iterations", options.solver.most_iterations == size_t{0}},
        {"--patience", options.solver.patience == size_t{0}},
        {"--validation-share", options.solver.validation_share == 0.0},
        {"--draws", options.trees.draws == size_t{0}},
        {"--adam-epsilon", options.network.epsilon == 0.0}}) {
    require_usage(!is_zero, tr("{0} must be more than 0", name));
  }
}

void check_device(const TrainOptions& options) {
  if (options.device == Device::cpu) return;
  require_usage(options.model == ModelKind::mlp || options.model == ModelKind::svm,
                tr("--device cuda takes only dense networks (mlp) and SVMs"));
  require_usage(!options.network.pretrain,
                tr("{0} cannot go with {1}", "--device cuda", "--pretrain"));
  // Its solver keeps w, and has no blocks of kernel values to compute.
  require_usage(options.svm.kernel != KernelKind::linear,
                tr("{0} cannot go with {1}", "--device cuda", "--kernel linear"));
}

}  // namespace

void check_options(const TrainOptions& options, bool from_model) {
  const std::optional<Task> only =
      options.svm.one_class ? Task::classification : kind_of(options.model).task;
  require_usage(!only || options.columns.task.value_or(*only) == only,
                tr("this model can only do {0}", name_of(only.value_or(Task{}))));
  require_usage(only || options.columns.task != Task::clustering,
                tr("{0} needs {1}", "--task clustering", "--model kmeans"));
  require_usage(only != Task::clustering || !options.class_weight,
                tr("{0} cannot go with {1}", "--class-weight", "--model kmeans"));
  require_usage(!options.svm.one_class || !options.class_weight,
                tr("{0} cannot go with {1}", "--class-weight", "--one-class"));
  check_device(options);
  check_counts(options);
  check_svm(options.svm);
  check_estimators(options);
  require_usage(!options.read.header || !options.read.no_header,
                tr("{0} cannot go with {1}", "--header", "--no-header"));
  require_usage(options.holdout.value_or(0) < 1, tr("{0} must be less than 1", "--holdout"));
  check_network(options.network);
  check_layers(options.network, from_model ? ModelKind::mlp : options.model);
}

}  // namespace workings
