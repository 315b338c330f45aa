// The parts of a tree ensemble that scikit-learn's estimators show.
#include "forking.h"
#include "pipeline/pipeline.h"
#include "samples.h"

namespace workings::python {
namespace {

const TreeEnsemble::Parts& trees_of(const Pipeline& pipeline) {
  return pipeline.model.get<TreeEnsemble>().parts();
}

Pipeline one_tree(const Pipeline& forest, size_t tree) {
  const TreeEnsemble::Parts& all = trees_of(forest);
  return {&kind_named("tree"), forest.schema,
          std::make_shared<TreeEnsemble>(
              TreeEnsemble::Parts{all.inputs, all.classes, {}, {all.trees.at(tree)}})};
}

// Of the first tree. A leaf has the child −1, and a categorical split the threshold NaN.
nb::dict nodes_of(const Pipeline& pipeline) {
  const Tree& tree = trees_of(pipeline).trees[0];
  const size_t scores = trees_of(pipeline).scores();
  std::vector<int64_t> left(tree.size(), -1);
  std::vector<int64_t> features(tree.size(), -2);
  std::vector<int64_t> rows(tree.size());
  std::vector<double> thresholds(tree.size(), -2);
  std::vector<double> values(tree.size() * scores);
  for (uint32_t node = 0; node < tree.size(); ++node) {
    rows[node] = static_cast<int64_t>(tree.rows(node));
    for (const auto [output, value] : tree.values(node)) values[node * scores + output] = value;
    if (tree.is_leaf(node)) continue;
    const SplitRule rule = tree.rule(node);
    left[node] = tree.left(node);
    features[node] = rule.feature;
    thresholds[node] = rule.levels ? NAN : rule.threshold;
  }
  nb::dict lists;
  lists["left"] = to_numpy(left);
  lists["features"] = to_numpy(features);
  lists["rows"] = to_numpy(rows);
  lists["thresholds"] = to_numpy(thresholds);
  lists["values"] = to_numpy(values, {tree.size(), 1, scores});
  lists["depth"] = tree.depth();
  return lists;
}

nb::object leaves_of(const Pipeline& pipeline, const Samples& samples) {
  const std::vector<Tree>& trees = trees_of(pipeline).trees;
  const Rows rows = all_rows(count_rows(arrays_of(samples)));
  std::vector<int64_t> leaves(rows.size() * trees.size());
  {
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    Notes unheard;
    const Features features = encode(pipeline.schema, arrays_of(samples), unheard);
    std::vector<uint32_t> own(rows.size());
    for (size_t t = 0; t < trees.size(); ++t) {
      find_leaves(trees[t], features, rows, own);
      for (size_t r = 0; r < rows.size(); ++r) leaves[r * trees.size() + t] = own[r];
    }
  }
  return to_numpy(std::move(leaves), {rows.size(), trees.size()});
}

}  // namespace

void bind_trees(nb::module_& module) {
  module.def("count_trees",
             [](const Pipeline& pipeline) { return trees_of(pipeline).trees.size(); });
  module.def("one_tree", one_tree);
  module.def("tree_nodes", nodes_of);
  module.def("tree_leaves", leaves_of);
}

}  // namespace workings::python
