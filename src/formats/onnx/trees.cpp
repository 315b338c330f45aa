#include <algorithm>

#include "formats/onnx/models.h"

namespace workings::onnx {
namespace {

// The largest float that is at most the threshold, so that every float goes the way it does here.
float rounded_down(double threshold) {
  constexpr double most = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(threshold, -most, most));
  return nearest <= threshold ? nearest : std::nextafter(nearest, -HUGE_VALF);
}

// The lists of TreeEnsembleRegressor, which adds up the leaves that a row reaches.
class NodeLists {
 public:
  explicit NodeLists(const Schema& schema) : schema_(schema) {}

  void add_tree(const Tree& tree) {
    spare_id_ = static_cast<int64_t>(tree.size());
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (!tree.is_leaf(node)) {
        add_question(node, tree.question(node), tree.left(node));
        continue;
      }
      add_node(node, "LEAF", {}, 0, 0);
      for (const auto [output, value] : tree.values(node)) {
        leaf_trees_.push_back(tree_);
        leaf_ids_.push_back(node);
        leaf_outputs_.push_back(output);
        leaf_values_.push_back(static_cast<float>(value));
      }
    }
    ++tree_;
  }

  Attributes attributes(size_t scores) const {
    return {{"n_targets", static_cast<int64_t>(scores)},
            {"nodes_treeids", trees_},
            {"nodes_nodeids", ids_},
            {"nodes_modes", modes_},
            {"nodes_featureids", features_},
            {"nodes_values", thresholds_},
            {"nodes_truenodeids", if_yes_},
            {"nodes_falsenodeids", if_no_},
            {"nodes_missing_value_tracks_true", missing_is_yes_},
            {"target_treeids", leaf_trees_},
            {"target_nodeids", leaf_ids_},
            {"target_ids", leaf_outputs_},
            {"target_weights", leaf_values_}};
  }

 private:
  void add_node(int64_t id, const char* mode, const Question& question, int64_t yes, int64_t no) {
    trees_.push_back(tree_);
    ids_.push_back(id);
    modes_.emplace_back(mode);
    features_.push_back(question.feature);
    thresholds_.push_back(rounded_down(question.threshold));
    if_yes_.push_back(yes);
    if_no_.push_back(no);
    missing_is_yes_.push_back(question.missing_left ? 1 : 0);
  }

  // A set of categories becomes a chain of questions, about the smaller side's.
  void add_question(int64_t id, const Question& question, int64_t left) {
    if (!question.levels) return add_node(id, "BRANCH_LEQ", question, left, left + 1);
    const size_t missing = schema_.level_count(question.feature);
    std::array<std::vector<double>, 2> sides;
    for (size_t level = 0; level <= missing; ++level) {
      const bool goes_left = level == missing ? question.missing_left : (*question.levels)[level];
      sides[goes_left ? 0 : 1].push_back(static_cast<double>(first_tree_level + level));
    }
    const int64_t smaller = sides[0].size() <= sides[1].size() ? 0 : 1;
    std::vector<double>& levels = sides[smaller];
    if (levels.empty()) levels.push_back(-1);  // which no cell is
    for (const double level : levels) {
      const int64_t next = level == levels.back() ? left + 1 - smaller : spare_id_++;
      add_node(id, "BRANCH_EQ", {question.feature, level}, left + smaller, next);
      id = next;
    }
  }

  const Schema& schema_;
  int64_t tree_ = 0;
  int64_t spare_id_ = 0;
  Ints trees_, ids_, features_, if_yes_, if_no_, missing_is_yes_;
  std::vector<std::string> modes_;
  std::vector<float> thresholds_;
  Ints leaf_trees_, leaf_ids_, leaf_outputs_;
  std::vector<float> leaf_values_;
};

}  // namespace

Answers answer(const Ensemble& trees, const Schema& schema, const Value& x) {
  const Ensemble::Parts& parts = trees.parts();
  // The lists take 84 bytes for each node, and the attributes copy them.
  constexpr double node_bytes = 2 * 84;
  double nodes = 0;
  for (const Tree& tree : parts.trees) nodes += static_cast<double>(tree.size());
  require_memory(nodes * node_bytes);
  NodeLists lists(schema);
  for (const Tree& tree : parts.trees) lists.add_tree(tree);
  const Value sums =
      cast(op("ml.TreeEnsembleRegressor", {x}, lists.attributes(parts.scores())), Type::float64);
  const Value scores = parts.is_boosted() ? sums + x.graph->constant(parts.start, sums.type)
                                          : sums / static_cast<double>(parts.trees.size());
  Answers answers{scores, parts.scores()};
  if (parts.classes > 0)
    answers.probabilities =
        parts.is_boosted() ? op("Softmax", {by_class(scores, parts.scores())}) : scores;
  return answers;
}

}  // namespace workings::onnx
