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

Pipeline first_trees(Pipeline pipeline, size_t count) {
  TreeEnsemble::Parts parts = trees_of(pipeline);
  parts.trees.resize(count, Tree(0));
  pipeline.model = std::make_shared<TreeEnsemble>(std::move(parts));
  return pipeline;
}

// Each node's place in pre-order, which is scikit-learn's numbering, and survives saving.
std::vector<int64_t> places_in(const Tree& tree) {
  std::vector<int64_t> places(tree.size());
  int64_t next = 0;
  tree.for_each_node([&](uint32_t node) { places[node] = next++; });
  return places;
}

// Of the first tree. A leaf has the child −1, and a categorical split the threshold NaN.
nb::dict nodes_of(const Pipeline& pipeline) {
  const Tree& tree = trees_of(pipeline).trees[0];
  const size_t scores = trees_of(pipeline).scores();
  const std::vector<int64_t> places = places_in(tree);
  std::vector<int64_t> left(tree.size(), -1);
  std::vector<int64_t> right(tree.size(), -1);
  std::vector<int64_t> features(tree.size(), -2);
  std::vector<int64_t> missing_left(tree.size());
  std::vector<int64_t> rows(tree.size());
  std::vector<double> thresholds(tree.size(), -2);
  std::vector<double> values(tree.size() * scores);
  for (uint32_t node = 0; node < tree.size(); ++node) {
    const auto at = static_cast<size_t>(places[node]);
    rows[at] = static_cast<int64_t>(tree.rows(node));
    for (const auto [output, value] : tree.values(node)) values[at * scores + output] = value;
    if (tree.is_leaf(node)) continue;
    const SplitRule rule = tree.rule(node);
    left[at] = places[tree.left(node)];
    right[at] = places[tree.left(node) + 1];
    features[at] = rule.feature;
    missing_left[at] = rule.missing_left ? 1 : 0;
    thresholds[at] = rule.levels ? NAN : rule.threshold;
  }
  nb::dict lists;
  lists["left"] = to_numpy(left);
  lists["right"] = to_numpy(right);
  lists["missing_left"] = to_numpy(missing_left);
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
      const std::vector<int64_t> places = places_in(trees[t]);
      for (size_t r = 0; r < rows.size(); ++r) leaves[r * trees.size() + t] = places[own[r]];
    }
  }
  return to_numpy(std::move(leaves), {rows.size(), trees.size()});
}

}  // namespace

void bind_trees(nb::module_& module) {
  module.def("tree_sizes", [](const Pipeline& pipeline) {
    std::vector<size_t> sizes;
    for (const Tree& tree : trees_of(pipeline).trees) sizes.push_back(tree.size());
    return sizes;
  });
  module.def("first_trees", first_trees);
  module.def("one_tree", one_tree);
  module.def("tree_nodes", nodes_of);
  module.def("tree_leaves", leaves_of);
}

}  // namespace workings::python
