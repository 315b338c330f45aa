#include "families/loss.h"
#include "families/network/family.h"
#include "families/preprocessing.h"
#include "kernels/spline.h"

namespace workings {

// Outside the unnamed namespace, so that OptionList finds them by their argument.
static void parse_value(const std::string& text, BatchSize& batch) {
  batch = {};
  if (text != "full") parse_value(text, batch.rows);
}
static OptionText format_value(BatchSize batch) {
  return batch.rows == BatchSize::full ? "full" : std::to_string(batch.rows);
}

namespace {

constexpr size_t max_intervals = 200;

void bind_optimizer(NetworkOptions& options, OptionList& list) {
  list.add_fixed_by_start("init", options.init, "NAME",
                          tr("One of {0} (default: auto)", all_names<Init>()));
  list.add("optimizer", options.optimizer, "NAME",
           tr("One of {0} (default: adam)", all_names<Optimizer>()));
  list.add("lr", options.rate, "RATE",
           tr("The learning rate (default: 0.01; for adam and rmsprop 0.001, except in a KAN)"));
  list.add("schedule", options.schedule, "NAME",
           tr("How the learning rate falls: plateau, constant or linear (default: plateau)"));
  list.add("batch", options.batch, "N|full",
           tr("Rows per step (default: 32 to 128, by the table's size)"));
  list.add("epochs", options.epochs, "N",
           tr("Exactly N epochs on all training rows (default: stop early)"));
  list.add("early-stopping", options.early_stopping, "",
           tr("Stop early although --epochs is given"));
  list.add("l1", options.l1, "LAMBDA",
           tr("The L1 regularization, which sets weights to exactly 0 (default: 0)"));
  list.add("l2", options.l2, "LAMBDA",
           tr("The L2 regularization, which keeps weights small (default: 0)"));
  list.add("epsilon-in-root", options.epsilon_in_root, "",
           tr("Divide by √(G + ε) instead of √G + ε"));
  list.add("no-shuffle", options.no_shuffle, "", tr("Take the rows in file order"));
}

void bind_tabular(NetworkOptions& options, OptionList& list) {
  bind_embedding(options.preprocessing, list);
  bind_max_categories(options.preprocessing, list);
  list.add("weight-decay", options.weight_decay, "LAMBDA",
           tr("mlp, transformer: decoupled weight decay, as in AdamW (default: 0)"));
  list.add("average-weights", options.averages_weights, "",
           tr("mlp, transformer: predict with a moving average of the weights"));
}

void bind_splines(NetworkOptions& options, OptionList& list) {
  list.add_fixed_by_start("order", options.order, "N",
                          tr("kan: the degree of its splines (default: 3)"));
}

void bind_experts(NetworkOptions& options, OptionList& list) {
  list.add_fixed_by_start(
      "experts", options.experts, "N",
      tr("moe: how many experts, each with the --hidden layers (default: 8; in a Transformer 4)"));
  list.add_fixed_by_start("top-k", options.top_k, "K",
                          tr("moe: how many experts each row is routed to (default: 2)"));
  list.add_fixed_by_start("balance", options.balance, "W",
                          tr("moe: the weight of the load-balancing loss (default: 0.1)"));
}

Text grid_help() {
  return tr(
      "kan, transformer: how many intervals a spline's grid has (default: 5). A kan can take "
      "several grids, and trains on each in turn");
}

void bind_image(NetworkOptions& options, OptionList& list) {
  list.add_fixed_by_start(
      "image", options.image, "HxW",
      tr("cnn, transformer: the picture that a table's columns form, such as 28x28 or 32x32x3"));
}

void bind_transformer(NetworkOptions& options, OptionList& list) {
  TransformerOptions& own = options.transformer;
  list.add_fixed_by_start("blocks", own.blocks, "N",
                          tr("transformer: how many blocks (default: 3)"));
  list.add_fixed_by_start("heads", own.heads, "N",
                          tr("transformer: the attention heads of each block (default: 4)"));
  list.add_fixed_by_start("width", own.width, "N",
                          tr("transformer: how many numbers a token has (default: 32)"));
  list.add_fixed_by_start(
      "feed-forward", own.feed_forward, "NAME",
      tr("transformer: the network after each attention: mlp, kan or moe (default: mlp)"));
  list.add_fixed_by_start(
      "patch", own.patch, "N",
      tr("transformer: the side of a picture's patches (default: a quarter of its own)"));
  bind_image(options, list);
  list.add_fixed_by_start("grid", own.grid, "N", grid_help());
  bind_splines(options, list);
  bind_experts(options, list);
  bind_tabular(options, list);
}

void complete_transformer(NetworkOptions& options, const OptionContext& context) {
  const TransformerOptions& own = options.transformer;
  if (options.optimizer == Optimizer::lbfgs && !context.given.contains("average-weights"))
    options.averages_weights = false;
  if (context.has_start) return;
  const NetworkOptions usual;
  const auto only_for = [&](FeedForward network, const char* name, bool is_changed) {
    require_usage(!is_changed || own.feed_forward == network,
                  tr("{0} needs {1}", name, option_text("feed-forward " + name_of(network))));
  };
  only_for(FeedForward::kan, "--grid", own.grid != usual.transformer.grid);
  only_for(FeedForward::kan, "--order", options.order != usual.order);
  only_for(FeedForward::moe, "--experts",
           std::to_string(options.experts) != context.kind.defaults.at("experts"));
  only_for(FeedForward::moe, "--top-k", options.top_k != usual.top_k);
  only_for(FeedForward::moe, "--balance", options.balance != usual.balance);
  forbid_together(own.feed_forward == FeedForward::kan && options.activation != usual.activation,
                  "--activation", "--feed-forward kan");
  require_between("--blocks", own.blocks, 1, 100);
  require_between("--width", own.width, 2, 4096);
  require_between("--heads", own.heads, 1, own.width);
  require_usage(own.width % own.heads == 0, tr("--width must be a multiple of --heads"));
  require_between("--grid", own.grid, 1, max_intervals);
  require_positive("--patch", own.patch);
  forbid_together(options.image && options.preprocessing.embedding_bins.value_or(0) > 0, "--image",
                  "--embedding");
  // An MLP and two experts of half its size do the same arithmetic. A KAN's edge has nine weights.
  const size_t hidden = own.feed_forward == FeedForward::mlp   ? 2 * own.width
                        : own.feed_forward == FeedForward::moe ? own.width
                                                               : divide_up(own.width, 4);
  if (!context.given.contains("hidden")) options.hidden = {hidden};
}

void bind_layers(NetworkOptions& options, const std::string& kind, OptionList& list) {
  if (kind != "moe") {
    list.add_fixed_by_start(
        "dropout", options.dropout, "P",
        tr("The probability that training drops a hidden neuron (default: 0; cnn 0.25)"));
  }
  if (kind == "mlp" || kind == "cnn") {
    list.add_fixed_by_start("batch-norm", options.batch_norm, "",
                            tr("Add batch normalization to each hidden layer"));
    list.add_fixed_by_start(
        "residual", options.residual, "",
        tr("Add a hidden layer's input to its output, where their widths agree"));
  }
  if (kind == "mlp") {
    list.add_fixed_by_start(
        "pretrain", options.pretrain, "",
        tr("First train each hidden layer as an RBM; the activation is sigmoid"));
    bind_tabular(options, list);
    list.add_fixed_by_start(
        "members", options.members, "K",
        tr("mlp: train K networks side by side, each without one fold, and average them"));
  } else if (kind == "kan") {
    list.add("grid", options.grid, "N,N", grid_help());
    list.omit_when([&options] { return options.grid.empty(); });  // the starting model's is kept
    bind_splines(options, list);
    list.add("prune", options.prune, "F",
             tr("kan: remove edges weaker than this fraction of their layer's strongest"));
  } else if (kind == "moe") {
    bind_experts(options, list);
  } else if (kind == "transformer") {
    bind_transformer(options, list);
  } else {
    list.add_fixed_by_start("filters", options.filters, "N,N",
                            tr("cnn: the filters of each 3 × 3 convolution (default: 16,32)"));
    bind_image(options, list);
  }
}

void check_layers(const NetworkOptions& options, const std::string& new_kind) {
  constexpr size_t max_experts = 256;
  for (const size_t intervals : options.grid)
    require_between("--grid", intervals, 1, max_intervals);
  require_between("--order", options.order, 1, SplineShape::highest_order);
  if (new_kind == "moe" || new_kind == "transformer") {
    require_between("--experts", options.experts, 1, max_experts);
    require_between("--top-k", options.top_k, 1, options.experts);
  }
  if (new_kind == "kan") require_positive("--grid", std::optional(options.grid.size()));
  if (new_kind == "cnn") require_positive("--filters", std::optional(options.filters.size()));
  require_between("--members", options.members, 2, 100);
  check_preprocessing(options.preprocessing);
  require_below_one("--dropout", static_cast<float>(options.dropout));
  require_usage(options.balance <= 1, tr("{0} must be at most 1", "--balance"));
  require_below_one("--prune", options.prune);
  require_usage(!options.pretrain || options.activation == Activation::sigmoid,
                tr("{0} needs {1}", "--pretrain", "--activation sigmoid"));
  forbid_together(options.pretrain && options.batch_norm, "--pretrain", "--batch-norm");
  forbid_together(options.pretrain && options.residual, "--pretrain", "--residual");
}

void check_optimizer(const NetworkOptions& options) {
  const size_t batch = options.batch.value_or(BatchSize{}).rows;
  forbid_together(options.batch_norm && batch <= 1, "--batch-norm", "--batch 1");
  require_usage(options.epochs.value_or(SIZE_MAX) >= options.grid.size(),
                tr("--epochs must be at least one for each grid"));
  require_positive("--lr", options.rate);
  require_positive("--epochs", options.epochs);
  require_positive("--batch", std::optional(batch));
  require_positive("--adam-epsilon", options.epsilon);
  require_below_one("--momentum", options.momentum);
  require_below_one("--adam-decay", options.adam_decay);
  const auto lacks = [&](const char* name) {
    return tr("--optimizer {0} does not take {1}", name_of(options.optimizer), name);
  };
  require_usage(!options.epsilon_in_root || keeps_squares(options.optimizer),
                lacks("--epsilon-in-root"));
  require_usage(options.schedule != Schedule::linear || options.epochs,
                tr("{0} needs {1}", "--schedule linear", "--epochs"));
  require_usage(options.weight_decay.value_or(0) * with_defaults(options, 1).rate.value_or(0) < 1,
                tr("--weight-decay times --lr must be less than 1"));
  if (options.optimizer != Optimizer::lbfgs) return;
  require_usage(!options.schedule, lacks("--schedule"));
  require_usage(!options.weight_decay, lacks("--weight-decay"));
  require_usage(!options.averages_weights, lacks("--average-weights"));
  require_usage(!options.rate, lacks("--lr"));
  require_usage(batch == BatchSize::full, lacks("--batch"));
  require_usage(options.l1 == 0, lacks("--l1"));
}

}  // namespace

Text NetworkFamily::title() { return tr("Networks"); }

std::vector<Kind> NetworkFamily::kinds() {
  constexpr size_t wide = 10'000;
  std::vector<Kind> all{
      {"mlp", {.rank = 25, .wide_rank = 10, .interval = 20, .max_features = wide}},
      {"kan",
       {.rank = 160, .wide_rank = 180, .max_features = 500},
       {{"hidden", "32"}, {"grid", "5"}}},
      {"moe",
       {.rank = 170, .wide_rank = 170, .max_features = wide},
       {{"hidden", "64,64"}, {"experts", "8"}}},
      {"cnn",
       {.rank = 40, .wide_rank = 15, .interval = 60, .max_features = wide},
       {{"filters", "16,32"}, {"hidden", "128"}, {"dropout", "0.25"}}},
      {"transformer",
       {.only_if_asked = true},
       {{"blocks", "3"}, {"experts", "4"}, {"average-weights", "true"}}}};
  all[0].tuned = {{"embedding", "16"},         {"max-categories", "20"}, {"init", "small"},
                  {"average-weights", "true"}, {"schedule", "constant"}, {"lr", "0.002"}};
  for (Kind& kind : all) kind.stored_name = "network";  // the layers tell which kind it is
  return all;
}

void NetworkFamily::bind_options(Options& options, const Kind& kind, OptionList& list) {
  list.add_fixed_by_start(
      "hidden", options.hidden, "N,N",
      tr("The hidden layers' widths; 64x30 is thirty of 64, and 0 is none "
         "(default: 128,128; kan 32; moe 64,64; cnn 128; in a Transformer, by --width)"));
  if (kind.name != "kan") {
    list.add_fixed_by_start("activation", options.activation, "NAME",
                            tr("One of {0} (default: relu)", all_names<Activation>()));
  }
  bind_loss(options.loss, list);
  bind_optimizer(options, list);
  bind_layers(options, kind.name, list);
  list.begin(OptionGroup::hidden);
  list.add("momentum", options.momentum);
  list.add("adam-decay", options.adam_decay);
  list.add("adam-epsilon", options.epsilon);
  list.add("nesterov", options.nesterov);
  list.add("alpha", options.alpha);
  list.add("double-output-l2", options.doubles_output_l2);
}

void NetworkFamily::complete_options(Options& options, const OptionContext& context) {
  if (options.pretrain && !context.given.contains("activation"))
    options.activation = Activation::sigmoid;
  if (options.experts == 1 && !context.given.contains("top-k")) options.top_k = 1;
  forbid_together(context.device != Device::cpu && options.pretrain, "--device cuda", "--pretrain");
  if (context.kind.name == "transformer") complete_transformer(options, context);
  complete_loss(options.loss);
  check_optimizer(options);
  check_layers(options, context.has_start ? "" : context.kind.name);
}

Traits NetworkFamily::traits(const Options& options, const Kind& kind) {
  const bool is_linear = kind.name == "mlp" && options.hidden.empty();
  Traits traits{.inputs = {.extrapolation = is_linear ? Extrapolation::linear : Extrapolation::clip,
                           .image = kind.name == "cnn" || options.image,
                           .takes_images = kind.name == "transformer",
                           .image_shape = options.image,
                           .scales_target = true},
                .can_warm_start = true,
                .runs_on_gpu = kind.name == "mlp",
                .is_gradient_trained = true,
                .splits_rows = options.early_stopping};
  traits.inputs = with_preprocessing(with_loss(traits.inputs, options.loss), options.preprocessing);
  if (options.schedule == Schedule::constant && options.grid.empty() && !options.early_stopping)
    traits.length_option = "epochs";
  traits.members = options.members.value_or(0);
  if (options.members) traits.single_process_option = "members";
  traits.learns_probabilities = true;
  // An exponential must not run away beyond the training range.
  if (traits.inputs.link == Link::log) traits.inputs.extrapolation = Extrapolation::clip;
  if (options.prune > 0) traits.single_process_option = "prune";
  if (options.pretrain) traits.single_process_option = "pretrain";
  return traits;
}

std::vector<OptionValues> NetworkFamily::candidates(const Options&, const Kind& kind,
                                                    const TrainingSet&) {
  if (kind.name == "kan") return {{}, {{"hidden", "8"}}};
  if (kind.name == "moe") return {{{"hidden", "64"}}, {{"hidden", "64"}, {"experts", "4"}}};
  if (kind.name == "transformer") return {{}};
  if (kind.name == "cnn") return {{}, {{"filters", "32,64"}}};
  std::vector<OptionValues> all{
      {{"embedding", "48"}, {"max-categories", "255"}, {"dropout", "0.1"}},
      {{"embedding", "4"}, {"dropout", "0.4"}},
      {{"embedding", "0"}, {"max-categories", "255"}, {"dropout", "0.1"}}};
  for (OptionValues& own : all) own["preset"] = "tuned";
  all.emplace(all.begin());
  return all;
}

}  // namespace workings
