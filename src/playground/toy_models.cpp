#include "playground/toy_models.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

// The choices are numbers or the field's own names, so they need no translation.
Setting one_of(std::string option, Text label, const std::string& values, std::string initial) {
  Setting setting{std::move(option), std::move(label), {}, std::move(initial)};
  for (const std::string& value : split(values, ' ')) setting.choices.emplace_back(value, value);
  return setting;
}

Setting advanced(Setting setting) {
  setting.is_advanced = true;
  return setting;
}

Setting on_or_off(std::string option, Text label) {
  return {std::move(option), std::move(label), {{"", tr("off")}, {"true", tr("on")}}, "", true};
}

Setting hidden_layers(std::string initial) {
  return {"hidden", tr("Hidden layers"), {}, std::move(initial)};
}

Setting activation_setting() {
  return one_of("activation", tr("Activation"),
                "relu tanh sigmoid leaky_relu elu selu gelu swish softplus identity", "tanh");
}

Setting learning_rate(std::string initial) {
  return one_of("lr", tr("Learning rate"), "0.0001 0.001 0.003 0.01 0.03 0.1 0.3 1 3",
                std::move(initial));
}

// The model's own settings, and those of gradient descent.
std::vector<Setting> with_descent(std::vector<Setting> own, const std::string& optimizer,
                                  const std::string& rate) {
  const std::string strengths = "0 0.0001 0.001 0.003 0.01 0.03 0.1";
  Setting batch = one_of("batch", tr("Batch size"), "1 4 16 32 64", "32");
  batch.choices.emplace_back("full", tr("all points"));
  own.insert(own.end(),
             {one_of("optimizer", tr("Optimizer"), "sgd momentum adagrad rmsprop adam", optimizer),
              learning_rate(rate), batch, one_of("l2", tr("L2 regularization"), strengths, "0"),
              advanced(one_of("l1", tr("L1 regularization"), strengths, "0"))});
  return own;
}

std::vector<Setting> mlp_settings() {
  std::vector<Setting> all =
      with_descent({hidden_layers("8,8"), activation_setting()}, "adam", "0.01");
  all.insert(
      all.end(),
      {one_of("dropout", tr("Dropout"), "0 0.1 0.2 0.3 0.5", "0"),
       advanced(one_of("init", tr("Initialization"), "auto xavier kaiming lecun small", "auto")),
       on_or_off("batch-norm", tr("Batch normalization")),
       on_or_off("residual", tr("Skip connections")), on_or_off("pretrain", tr("Pretraining"))});
  all.back().needs = {"activation", {"sigmoid"}};
  return all;
}

std::vector<Setting> svm_settings() {
  Setting gamma = one_of("gamma", "γ", "0.03 0.1 0.3 1 3 10 30", "1");
  gamma.needs = {"kernel", {"poly", "rbf"}};
  return {one_of("kernel", tr("Kernel"), "linear poly rbf", "rbf"),
          one_of("C", "C", "0.01 0.1 1 10 100 1000", "1"), gamma};
}

Setting min_leaf_setting() {
  return one_of("min-leaf", tr("Fewest points in a leaf"), "1 3 5 10 20", "1");
}

std::vector<ToyModel> list_toy_models() {
  const auto network = [](const char* kind, OptionValues more = {}) {
    more.insert({{"model", kind}, {"epochs", "10000"}});
    return more;
  };
  Setting depth = one_of("max-depth", tr("Maximum depth"), "1 2 3 5 8", "");
  depth.choices.emplace_back("", tr("no limit"));
  return {
      {"perceptron",
       tr("Perceptron"),
       tr("Each misclassified point moves the line. It comes to rest only if the classes are "
          "linearly separable."),
       {{"model", "perceptron"}, {"keep-last", "true"}},
       {learning_rate("1")},
       "most-updates",
       tr("Update {0}", "{0}"),
       1000,
       4,
       false},
      {"logistic", tr("Logistic / linear"),
       tr("This is logistic regression, or for the curve linear regression. With no hidden layer, "
          "gradient descent can only find a straight line."),
       network("mlp", {{"hidden", "0"}}), with_descent({}, "sgd", "0.03"), "",
       tr("Step {0}", "{0}"), SIZE_MAX, 100},
      {"mlp", tr("Neural network"),
       tr("Each square shows one neuron's output. Solid blue weights are positive, dashed orange "
          "ones "
          "are negative, and thicker ones are stronger."),
       network("mlp"), mlp_settings(), "", tr("Step {0}", "{0}")},
      {"kan", "KAN",
       tr("In a Kolmogorov–Arnold network, each edge learns a curve of its own, and each node adds "
          "up its edges."),
       network("kan"),
       with_descent({hidden_layers("4"), one_of("grid", tr("Grid intervals"), "3 5 10 20", "5")},
                    "adam", "0.01"),
       "", tr("Step {0}", "{0}"), SIZE_MAX, 200},
      {"moe", tr("Mixture of experts"),
       tr("Each square in the middle shows where the gate routes the points to one expert."),
       network("moe"),
       with_descent({one_of("experts", tr("Experts"), "2 3 4 6 8", "4"),
                     one_of("top-k", tr("Experts per point"), "1 2", "2"), hidden_layers("4"),
                     activation_setting()},
                    "adam", "0.01"),
       "", tr("Step {0}", "{0}")},
      {"transformer", tr("Transformer"),
       tr("Each coordinate is a token, and a learnt token for the answer attends to them."),
       network("transformer", {{"width", "8"}, {"average-weights", "false"}}),
       with_descent(
           {one_of("feed-forward", tr("Feed-forward network"), "mlp kan moe", "mlp"),
            one_of("blocks", tr("Blocks"), "1 2", "1"), one_of("heads", tr("Heads"), "1 2", "1")},
           "adam", "0.01"),
       "", tr("Step {0}", "{0}"), SIZE_MAX, 200},
      {"svm",
       "SVM",
       tr("Each iteration changes the coefficients of two points. The ringed points are the "
          "support vectors of the support vector machine, and the colour fades inside its margin."),
       {{"model", "svm"}},
       svm_settings(),
       "most-iterations",
       tr("Iteration {0}", "{0}"),
       20'000,
       30},
      {"tree",
       tr("Decision tree"),
       tr("The tree grows by one level at a time. The diagram shows its top."),
       {{"model", "tree"}},
       {min_leaf_setting()},
       "max-depth",
       tr("Depth {0}", "{0}"),
       30,
       1.2},
      {"forest",
       tr("Random forest"),
       tr("Each tree is grown on a bootstrap sample, and the trees are averaged. The diagram shows "
          "the top of the newest."),
       {{"model", "forest"}},
       {depth, min_leaf_setting()},
       "trees",
       tr("Tree {0}", "{0}"),
       100,
       5},
      {"boost",
       tr("Gradient boosting"),
       tr("Each new tree corrects the errors of those before it. The diagram shows the newest."),
       {{"model", "boost"}, {"min-leaf", "3"}},
       {learning_rate("0.3"), one_of("leaves", tr("Leaves"), "2 4 6 16 31", "6")},
       "trees",
       tr("Round {0}", "{0}"),
       200,
       6},
      {"kmeans",
       tr("k-means"),
       tr("It ignores the classes. Each point joins its nearest centroid, and each centroid moves "
          "to the mean of its points."),
       {{"model", "kmeans"}, {"starts", "1"}, {"drop", "class"}},
       {one_of("clusters", tr("Clusters"), "2 3 4 5 6 8", "3")},
       "most-iterations",
       tr("Iteration {0}", "{0}"),
       100,
       1.2,
       false}};
}

}  // namespace

const std::vector<ToyModel>& toy_models() {
  static const std::vector<ToyModel> all = list_toy_models();
  return all;
}

const ToyModel& toy_model_named(const std::string& name) {
  const auto found = std::ranges::find(toy_models(), name, &ToyModel::name);
  require_usage(found != toy_models().end(), tr("there is no model {0}", quote(name)));
  return *found;
}

}  // namespace workings
