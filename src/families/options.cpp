#include "pipeline/options.h"

#include <algorithm>

#include "pipeline/kinds.h"
#include "pipeline/option_values.h"

namespace workings {
namespace {

// `path` leads from TrainOptions to the field, such as &TrainOptions::network, &NetworkOptions::l1.
template <class... Members>
Option option(OptionGroup group, const char* name, const char* value_name, Text help,
              Members... path) {
  const auto field = [=](auto& options) -> auto& { return (options.*....*path); };
  return {name,
          value_name,
          std::move(help),
          group,
          [=](TrainOptions& options, const std::string& text) {
            field(options) = parse_option<std::decay_t<decltype(field(options))>>(name, text);
          },
          [=](const TrainOptions& options) { return spell_value(field(options)); }};
}

// The struct that holds a field settles its group.
template <class T>
Option option(const char* name, const char* value_name, Text help, T ReadOptions::*field) {
  return option(OptionGroup::reading, name, value_name, help, &TrainOptions::read, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T ColumnOptions::*field) {
  return option(OptionGroup::columns, name, value_name, help, &TrainOptions::columns, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T TrainOptions::*field) {
  return option(OptionGroup::preparation, name, value_name, help, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T NetworkOptions::*field) {
  return option(OptionGroup::network, name, value_name, help, &TrainOptions::network, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T SvmOptions::*field) {
  return option(OptionGroup::svm, name, value_name, help, &TrainOptions::svm, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T TreeOptions::*field) {
  return option(OptionGroup::trees, name, value_name, help, &TrainOptions::trees, field);
}
template <class T>
Option option(const char* name, const char* value_name, Text help, T KmeansOptions::*field) {
  return option(OptionGroup::kmeans, name, value_name, help, &TrainOptions::kmeans, field);
}

template <class... Members>
Option for_estimators(const char* name, Members... path) {
  return option(OptionGroup::estimators, name, "", {}, path...);
}

bool takes(ModelKind kind, const Option& option) {
  return option.group < OptionGroup::network || option.group == OptionGroup::estimators ||
         std::ranges::count(kind_of(kind).options, option.name) > 0;
}

// Those that depend on other options.
OptionValues defaults_for(const TrainOptions& options) {
  OptionValues defaults = kind_of(options.model).defaults;
  if (options.network.pretrain) defaults["activation"] = "sigmoid";
  if (options.network.experts == 1) defaults["top-k"] = "1";
  return defaults;
}

}  // namespace

const std::vector<Option>& all_options() {
  static const std::vector<Option> options{
      option("header", "", tr("The first row holds the column names"), &ReadOptions::header),
      option("no-header", "", tr("The first row is data"), &ReadOptions::no_header),
      option("skip", "N", tr("The lines above the table (default: any titles)"),
             &ReadOptions::skip),
      option("delimiter", "CHAR",
             tr("What splits the fields: a character, tab, or spaces (default: detected)"),
             &ReadOptions::delimiter),
      option("decimal", "point|comma", tr("The decimal mark (default: as the numbers show)"),
             &ReadOptions::decimal),
      option("date-order", "dmy|mdy",
             tr("Whether 01/02/2024 has the day or the month first (default: as the dates show)"),
             &ReadOptions::date_order),
      option("missing", "A,B",
             tr("The words that mean a missing cell, besides an empty one (default: NA, ? and "
                "their like)"),
             &ReadOptions::missing),
      option("sheet", "NAME", tr("A workbook's tab, by name or number, or an .npz file's array"),
             &ReadOptions::sheet),
      option("encoding", "NAME", tr("The text's encoding, such as GBK (default: UTF-8)"),
             &ReadOptions::encoding),

      option("target", "COL", tr("The column to predict, by name or number (default: the last)"),
             &ColumnOptions::target),
      option("task", "TASK", tr("classification or regression (default: by the target's values)"),
             &ColumnOptions::task),
      option("drop", "A,B", tr("Columns to leave out"), &ColumnOptions::drop),
      option("keep", "A,B",
             tr("Columns to use whole, although they look like identifiers or have outliers"),
             &ColumnOptions::keep),
      option("categorical", "A,B", tr("Columns whose numbers are categories"),
             &ColumnOptions::categorical),
      option("weight", "COL", tr("A column that gives each row's weight"), &ColumnOptions::weight),
      option("scale", "HOW",
             tr("robust, zscore, minmax or none (default: robust; sparse rows none; images bytes / "
                "255)"),
             &ColumnOptions::scale),

      option("model", "KIND", tr("One of {0} (default: mlp)", all_names<ModelKind>()),
             &TrainOptions::model),
      option("holdout", "F", tr("The share of rows kept for scoring (default: 0.2; 0 with --test)"),
             &TrainOptions::holdout),
      option("refit", "", tr("Score, then train again on all rows"), &TrainOptions::refit),
      option("class-weight", "balanced", tr("Give every class the same total weight"),
             &TrainOptions::class_weight),
      option("seed", "N", tr("Fixes every random choice (default: 0)"), &TrainOptions::seed),
      option("device", "cpu|cuda", tr("Where an mlp or an svm is computed (default: cpu)"),
             &TrainOptions::device),

      option(
          "hidden", "N,N",
          tr("The hidden layers' widths; 64x30 is thirty of 64, and 0 is none (default: 128,128)"),
          &NetworkOptions::hidden),
      option("activation", "NAME", tr("One of {0} (default: relu)", all_names<Activation>()),
             &NetworkOptions::activation),
      option("init", "NAME", tr("One of {0} (default: auto)", all_names<Init>()),
             &NetworkOptions::init),
      option("optimizer", "NAME", tr("One of {0} (default: adam)", all_names<Optimizer>()),
             &NetworkOptions::optimizer),
      option("lr", "RATE",
             tr("The learning rate (default: 0.01; for adam and rmsprop 0.001, except in a KAN)"),
             &NetworkOptions::rate),
      option("batch", "N|full", tr("Rows per step (default: 32 to 128, by the table's size)"),
             &NetworkOptions::batch),
      option("epochs", "N", tr("Exactly N epochs on all training rows (default: stop early)"),
             &NetworkOptions::epochs),
      option("early-stopping", "", tr("Stop early although --epochs is given"),
             &NetworkOptions::early_stopping),
      option("l1", "LAMBDA", tr("The L1 penalty, which sets weights to exactly 0 (default: 0)"),
             &NetworkOptions::l1),
      option("l2", "LAMBDA", tr("The L2 penalty, which keeps weights small (default: 0)"),
             &NetworkOptions::l2),
      option("epsilon-in-root", "", tr("Divide by √(G + ε) instead of √G + ε"),
             &NetworkOptions::epsilon_in_root),
      option("no-shuffle", "", tr("Take the rows in file order"), &NetworkOptions::no_shuffle),
      option("dropout", "P",
             tr("The chance that training drops a hidden neuron (default: 0; cnn 0.25)"),
             &NetworkOptions::dropout),
      option("batch-norm", "", tr("Normalise each hidden layer's sums over the batch"),
             &NetworkOptions::batch_norm),
      option("residual", "",
             tr("Add a hidden layer's input to its output, where their widths agree"),
             &NetworkOptions::residual),
      option("pretrain", "",
             tr("First train each hidden layer as an RBM; the activation is sigmoid"),
             &NetworkOptions::pretrain),
      option("grid", "N,N",
             tr("kan: the intervals of its splines, or several grids in turn (default: 5)"),
             &NetworkOptions::grid),
      option("order", "N", tr("kan: the degree of its splines (default: 3)"),
             &NetworkOptions::order),
      option("prune", "F",
             tr("kan: remove edges weaker than this share of their layer's strongest"),
             &NetworkOptions::prune),
      option("experts", "N",
             tr("moe: how many experts, each with the --hidden layers (default: 8)"),
             &NetworkOptions::experts),
      option("top-k", "K", tr("moe: how many experts a row wakes (default: 2)"),
             &NetworkOptions::top_k),
      option("balance", "W", tr("moe: the weight of the loss that evens their load (default: 0.1)"),
             &NetworkOptions::balance),
      option("filters", "N,N", tr("cnn: the filters of each 3 × 3 convolution (default: 16,32)"),
             &NetworkOptions::filters),
      option("image", "HxW",
             tr("cnn: the picture that a table's columns form, such as 28x28 or 32x32x3"),
             &NetworkOptions::image),

      option("kernel", "NAME", tr("linear, poly, rbf, sigmoid or exponential (default: rbf)"),
             &SvmOptions::kernel),
      option("C", "C",
             tr("The cost of errors; smaller is smoother (default: 1). Also for logistic"),
             &SvmOptions::c),
      option("gamma", "G|scale", tr("The kernel's γ (default: scale, 1 / (features × variance))"),
             &SvmOptions::gamma),
      option("degree", "N", tr("The degree of the poly kernel (default: 3)"), &SvmOptions::degree),
      option("coef0", "X", tr("The constant of the poly and sigmoid kernels (default: 0)"),
             &SvmOptions::coef0),
      option("nu", "F", tr("Use ν-SVC or ν-SVR: at least this share of rows are support vectors"),
             &SvmOptions::nu),
      option("epsilon", "E",
             tr("Regression ignores errors up to this, in scaled units (default: 0.1)"),
             &SvmOptions::epsilon),
      option("one-class", "",
             tr("Learn what is normal, with no target; --nu is the share of outliers"),
             &SvmOptions::one_class),
      option("probability", "", tr("Also estimate probabilities, which then decide the class"),
             &SvmOptions::probability),
      option("tol", "T",
             tr("The solver's tolerance (default: 0.001). Also for logistic, linear and kmeans"),
             &SvmOptions::tolerance),
      option("cache-mb", "MB", tr("The most memory for kernel values (default: 400)"),
             &SvmOptions::cache_mb),

      option("trees", "N", tr("A forest's trees (default: 100), or exactly N rounds of boosting"),
             &TreeOptions::trees),
      option("max-depth", "N", tr("The most questions on the way to a leaf (default: no limit)"),
             &TreeOptions::max_depth),
      option("min-leaf", "N", tr("The fewest rows in a leaf (default: 1; boost up to 20)"),
             &TreeOptions::min_leaf),
      option("criterion", "NAME",
             tr("gini (the default) or entropy; for regression, squared_error"),
             &TreeOptions::criterion),
      option("max-features", "N",
             tr("The features tried at a node (default: all; in a forest for classes, their √)"),
             &TreeOptions::features),
      option(
          "leaves", "N",
          tr("boost: the most leaves of a tree (default: 31). It also takes --lr (0.1), --l2 (1) "
             "and --early-stopping"),
          &TreeOptions::leaves),

      option("clusters", "K", tr("How many clusters to find (default: 8)"),
             &KmeansOptions::clusters),
      option("starts", "N", tr("Keep the best of this many runs (default: 10; 3 from 10,000 rows)"),
             &KmeansOptions::starts),

      for_estimators("textbook", &TrainOptions::columns, &ColumnOptions::textbook),
      for_estimators("momentum", &TrainOptions::network, &NetworkOptions::momentum),
      for_estimators("adam-decay", &TrainOptions::network, &NetworkOptions::adam_decay),
      for_estimators("adam-epsilon", &TrainOptions::network, &NetworkOptions::epsilon),
      for_estimators("nesterov", &TrainOptions::network, &NetworkOptions::nesterov),
      for_estimators("alpha", &TrainOptions::network, &NetworkOptions::alpha),
      for_estimators("double-output-l2", &TrainOptions::network,
                     &NetworkOptions::doubles_output_l2),
      for_estimators("min-split", &TrainOptions::trees, &TreeOptions::min_split),
      for_estimators("leaf-share", &TrainOptions::trees, &TreeOptions::leaf_share),
      for_estimators("least-decrease", &TrainOptions::trees, &TreeOptions::least_decrease),
      for_estimators("draws", &TrainOptions::trees, &TreeOptions::draws),
      for_estimators("no-bootstrap", &TrainOptions::trees, &TreeOptions::no_bootstrap),
      for_estimators("weighted-bootstrap", &TrainOptions::trees, &TreeOptions::weighted_bootstrap),
      for_estimators("most-iterations", &TrainOptions::solver, &SolverOptions::most_iterations),
      for_estimators("patience", &TrainOptions::solver, &SolverOptions::patience),
      for_estimators("least-gain", &TrainOptions::solver, &SolverOptions::least_gain),
      for_estimators("validation-share", &TrainOptions::solver, &SolverOptions::validation_share),
      for_estimators("no-bias", &TrainOptions::solver, &SolverOptions::no_bias),
      for_estimators("keep-last", &TrainOptions::solver, &SolverOptions::keep_last),
      for_estimators("positive-weights", &TrainOptions::solver, &SolverOptions::positive_weights),
      for_estimators("no-shrinking", &TrainOptions::solver, &SolverOptions::no_shrinking),
  };
  return options;
}

TrainOptions parse_options(const OptionValues& values, bool from_model) {
  TrainOptions options;
  for (const auto& [name, text] : values) {
    const auto found = std::ranges::find(all_options(), name, &Option::name);
    require_usage(found != all_options().end(), tr("there is no option {0}", quote(name)));
    require_usage(!from_model || std::ranges::count(settled_by_start, name) == 0,
                  tr("--{0} cannot go with --from: the starting model settles it", name));
    found->set(options, text);
  }
  const OptionValues defaults = defaults_for(options);
  for (const Option& option : all_options()) {
    if (!values.contains(option.name) && defaults.contains(option.name) && !from_model) {
      option.set(options, defaults.at(option.name));
    }
    require_usage(!values.contains(option.name) || takes(options.model, option),
                  tr("--model {0} does not take {1}", name_of(options.model), "--" + option.name));
  }
  require_usage(!from_model || is_network(options.model) || options.model == ModelKind::kmeans,
                tr("--model {0} does not take {1}", name_of(options.model), "--from"));
  check_options(options, from_model);
  return options;
}

OptionValues spell_options(const TrainOptions& options, bool from_model) {
  OptionValues values;
  for (const Option& option : all_options()) {
    if (from_model && std::ranges::count(settled_by_start, option.name) > 0) continue;
    if (!takes(options.model, option) || (option.name == "grid" && options.network.grid.empty()))
      continue;
    if (const Spelling text = option.get(options)) values[option.name] = *text;
  }
  values.erase("device");
  return values;
}

ReadOptions training_read_options(const TrainOptions& options) {
  ReadOptions read = options.read;
  read.categorical = options.columns.categorical;
  if (options.columns.target) read.known_names.push_back(*options.columns.target);
  return read;
}

}  // namespace workings
