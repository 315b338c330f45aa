#include <algorithm>

#include "formats/families/trees.h"

namespace workings::onnx {
namespace {

// The largest float that is at most the threshold, so that ONNX sends every float input to the same
// child as the engine does.
float rounded_down(double threshold) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto nearest = static_cast<float>(std::clamp(threshold, -largest, largest));
  return nearest <= threshold ? nearest : std::nextafter(nearest, -HUGE_VALF);
}

// The attributes of ONNX's TreeEnsembleRegressor, which sums the leaves that a row reaches.
class NodeLists {
 public:
  explicit NodeLists(const Schema& schema) : schema_(schema) {}

  void add_tree(const Tree& tree) {
    spare_id_ = static_cast<int64_t>(tree.size());
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (!tree.is_leaf(node)) {
        add_split(node, tree.rule(node), tree.left(node));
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
  void add_node(int64_t id, const char* mode, const SplitRule& rule, int64_t yes, int64_t no) {
    trees_.push_back(tree_);
    ids_.push_back(id);
    modes_.emplace_back(mode);
    features_.push_back(rule.feature);
    thresholds_.push_back(rounded_down(rule.threshold));
    if_yes_.push_back(yes);
    if_no_.push_back(no);
    missing_is_yes_.push_back(rule.missing_left ? 1 : 0);
  }

  // ONNX cannot test membership of a set, so a categorical split becomes a chain of equality tests
  // on the smaller side's categories.
  void add_split(int64_t id, const SplitRule& rule, int64_t left) {
    if (!rule.levels) return add_node(id, "BRANCH_LEQ", rule, left, left + 1);
    const size_t missing = schema_.ordinal_level_count(rule.feature);
    std::array<std::vector<double>, 2> sides;
    for (size_t level = 0; level <= missing; ++level) {
      const bool goes_left = level == missing ? rule.missing_left : (*rule.levels)[level];
      sides[goes_left ? 0 : 1].push_back(static_cast<double>(first_tree_level + level));
    }
    const int64_t smaller = sides[0].size() <= sides[1].size() ? 0 : 1;
    std::vector<double>& levels = sides[smaller];
    if (levels.empty()) levels.push_back(-1);  // matches no category
    for (const double level : levels) {
      const int64_t next = level == levels.back() ? left + 1 - smaller : spare_id_++;
      add_node(id, "BRANCH_EQ", {rule.feature, level}, left + smaller, next);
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

Outputs export_model(const TreeEnsemble& model, const Schema& schema, const Value& x) {
  const TreeEnsemble::Parts& parts = model.parts();
  // The lists take 84 bytes for each node, and the attributes copy them.
  constexpr double node_bytes = 2 * 84;
  double nodes = 0;
  for (const Tree& tree : parts.trees) nodes += static_cast<double>(tree.size());
  require_memory(nodes * node_bytes);
  NodeLists lists(schema);
  for (const Tree& tree : parts.trees) lists.add_tree(tree);
  const Value sums =
      cast(op("ml.TreeEnsembleRegressor", {x}, lists.attributes(parts.scores())), Type::float64);
  const Value scores = parts.is_boosted() ? sums + x.graph->constant(parts.base_scores, sums.type)
                                          : sums / static_cast<double>(parts.trees.size());
  Outputs outputs{scores, parts.scores()};
  if (parts.classes > 0)
    outputs.probabilities =
        parts.is_boosted() ? op("Softmax", {by_class(scores, parts.scores())}) : scores;
  return outputs;
}

}  // namespace workings::onnx
