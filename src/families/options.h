#pragma once

#include <functional>
#include <map>

#include "features/inputs.h"
#include "files/read.h"
#include "kernels/device.h"
#include "kernels/kernel_function.h"
#include "models/cluster/options.h"
#include "models/network/options.h"
#include "models/trees/options.h"

namespace workings {

// is_network and has_trees rely on the order, so a new kind goes last.
enum class ModelKind {
  mlp,
  perceptron,
  logistic,
  linear,
  svm,
  kan,
  moe,
  cnn,
  tree,
  forest,
  boost,
  kmeans
};
constexpr auto names_of(ModelKind) {
  return name_list("mlp", "perceptron", "logistic", "linear", "svm", "kan", "moe", "cnn", "tree",
                   "forest", "boost", "kmeans");
}
constexpr bool is_network(ModelKind kind) {
  return kind == ModelKind::mlp || (kind >= ModelKind::kan && kind <= ModelKind::cnn);
}
constexpr bool has_trees(ModelKind kind) {
  return kind >= ModelKind::tree && kind <= ModelKind::boost;
}

enum class ClassWeight { balanced };
constexpr auto names_of(ClassWeight) { return name_list("balanced"); }

struct Gamma {
  std::optional<double> value;  // empty for "scale" and "auto"
  bool by_width = false;        // "auto": 1 / features
};

// Other numbers in options are 0 or more.
struct Signed {
  double value = 0;
};

// The linear models and k-means share some of these, and the former some of a network's.
struct SvmOptions {
  KernelKind kernel = KernelKind::rbf;
  std::optional<double> c;
  std::optional<Gamma> gamma;
  std::optional<size_t> degree;
  std::optional<Signed> coef0;
  std::optional<double> nu;
  std::optional<double> epsilon;
  bool one_class = false;
  bool probability = false;
  std::optional<double> tolerance;
  std::optional<double> cache_mb;
};

// What the solvers' usual rules leave to a Python estimator's parameters.
struct SolverOptions {
  std::optional<size_t> most_iterations;
  // It stops after so many epochs or rounds that each gain less than `least_gain`.
  std::optional<size_t> patience;
  std::optional<double> least_gain;
  std::optional<double> validation_share;
  bool no_bias = false;
  bool keep_last = false;
  bool no_shrinking = false;
  std::vector<double> positive_weights;  // see PerceptronSettings
};

struct TrainOptions {
  ModelKind model = ModelKind::mlp;
  uint64_t seed = 0;
  Device device = Device::cpu;
  ReadOptions read;
  ColumnOptions columns;
  std::optional<double> holdout;
  bool refit = false;
  std::optional<ClassWeight> class_weight;
  NetworkOptions network;
  SvmOptions svm;
  TreeOptions trees;
  KmeansOptions kmeans;
  SolverOptions solver;
};

// Options as a person types them, by name without the dashes; a flag's value is "true".
using OptionValues = std::map<std::string, std::string>;

// Every kind of model takes those before `network`. The `estimators` are not on the command line:
// they serve scikit-learn's parameters, and are recorded so that the training can be replayed.
enum class OptionGroup { reading, columns, preparation, network, svm, trees, kmeans, estimators };

// The one declaration of an option: the command line, its help and the model file all use it.
struct Option {
  std::string name;
  std::string value_name;  // empty for a flag
  Text help;
  OptionGroup group;
  std::function<void(TrainOptions&, const std::string&)> set;
  std::function<std::optional<std::string>(const TrainOptions&)> get;
};

const std::vector<Option>& all_options();

inline constexpr auto settled_by_start =
    name_list("hidden", "activation", "init", "scale", "drop", "keep", "categorical", "task",
              "dropout", "batch-norm", "residual", "pretrain", "order", "experts", "top-k",
              "balance", "filters", "image", "clusters", "starts");

// Throws UsageError for a bad value, or for options that contradict each other. With
// `from_model`, also for those that the starting model has already settled.
TrainOptions parse_options(const OptionValues& values, bool from_model = false);
// The part of that which judges the values, for parse_options alone.
void check_options(const TrainOptions& options, bool from_model);
// Without the device, which is no part of a model.
OptionValues spell_options(const TrainOptions& options, bool from_model = false);

// The options with which to read the training file.
ReadOptions training_read_options(const TrainOptions& options);

}  // namespace workings
