// The nodes of all the trees are stored in pre-order, as parallel lists. A list has entries only
// for the kinds of node that need it.
#include "formats/families/trees.h"

#include <nlohmann/json.hpp>

namespace workings {
namespace {

// The entries of "kinds". A split adds 1 to its kind if missing values go left.
constexpr int32_t leaf = 0;
constexpr int32_t numeric_split = 1;
constexpr int32_t categorical_split = 3;

template <class T>
class List {
 public:
  explicit List(const char* key) : key_(key) {}

  void add(auto value) { values_.push_back(static_cast<T>(value)); }
  void write(Json& document, Tensors* store) {
    if (values_.empty()) return;
    document[key_] = put_tensor(store, key_, TensorOf<T>{{values_.size()}, std::move(values_)});
  }

  void read(const JsonReader& document, const Tensors& store) {
    document_ = &document;
    if (const auto node = document.find(key_))
      values_ = get_tensor<T>(store, *node, 1, true).values;
  }
  bool is_exhausted() const { return taken_ == values_.size(); }
  T take() {
    if (is_exhausted()) throw fault(tr("the list ends before the trees do"));
    return values_[taken_++];
  }
  uint32_t take_below(size_t limit) {
    const T value = take();
    if (value >= 0 && static_cast<size_t>(value) < limit) return static_cast<uint32_t>(value);
    throw fault(tr("expected a whole number from {0} to {1}", 0, limit - 1));
  }
  void require_exhausted() const {
    if (!is_exhausted()) require_count((*document_)[key_], taken_, values_.size());
  }

 private:
  Error fault(const Text& cause) const { return (*document_)[key_].fault(cause); }

  const char* key_;
  std::vector<T> values_;
  const JsonReader* document_ = nullptr;
  size_t taken_ = 0;
};

struct Lists {
  void for_each(const auto& use) {
    for (List<int32_t>* list : {&kinds, &rows, &features, &levels, &outputs}) use(*list);
    for (List<double>* list : {&thresholds, &values}) use(*list);
  }

  List<int32_t> kinds{"kinds"};
  List<int32_t> rows{"rows"};
  List<int32_t> features{"features"};
  List<double> thresholds{"thresholds"};
  List<int32_t> levels{"levels"};    // a count, then the categories that go left
  List<int32_t> outputs{"outputs"};  // a count, then the scores that the leaf adds to
  List<double> values{"values"};
};

void write_node(const Tree& tree, uint32_t node, Lists& lists) {
  lists.rows.add(tree.rows(node));
  if (tree.is_leaf(node)) {
    lists.kinds.add(leaf);
    lists.outputs.add(tree.values(node).size());
    for (const auto [output, value] : tree.values(node)) {
      lists.outputs.add(output);
      lists.values.add(value);
    }
    return;
  }
  const SplitRule rule = tree.rule(node);
  lists.kinds.add((rule.levels ? categorical_split : numeric_split) + (rule.missing_left ? 1 : 0));
  lists.features.add(rule.feature);
  if (!rule.levels) return lists.thresholds.add(rule.threshold);
  lists.levels.add(rule.levels->count());
  for (size_t level = 0; level < rule.levels->size(); ++level) {
    if ((*rule.levels)[level]) lists.levels.add(level);
  }
}

SplitRule read_rule(int32_t kind, size_t inputs, Lists& lists) {
  SplitRule rule{.feature = lists.features.take_below(inputs), .missing_left = kind % 2 == 0};
  if (kind < categorical_split) {
    rule.threshold = lists.thresholds.take();
    return rule;
  }
  rule.levels.emplace();
  for (size_t count = lists.levels.take_below(RawFeatures::max_levels + 1); count > 0; --count)
    rule.levels->set(lists.levels.take_below(RawFeatures::max_levels));
  return rule;
}

// `tree` is scratch space that has grown already, so that the copy wastes no memory.
Tree read_tree(const TreeEnsemble::Parts& parts, Lists& lists, Tree& tree) {
  static const Tree empty(0);
  tree = empty;
  std::vector<LeafValue> values;
  for (std::vector<uint32_t> stack{0}; !stack.empty();) {
    const uint32_t node = stack.back();
    stack.pop_back();
    const auto kind = static_cast<int32_t>(lists.kinds.take_below(categorical_split + 2));
    tree.set_rows(node, lists.rows.take_below(INT32_MAX));
    if (kind != leaf) {
      const uint32_t left = tree.split(node, read_rule(kind, parts.inputs, lists), 0, 0);
      stack.insert(stack.end(), {left + 1, left});
      continue;
    }
    values.resize(lists.outputs.take_below(parts.scores() + 1));
    for (LeafValue& own : values)
      own = {lists.outputs.take_below(parts.scores()), lists.values.take()};
    tree.set_values(node, values);
  }
  return tree;
}

}  // namespace

void write_weights(const TreeEnsemble& model, Json& document, Tensors* store) {
  const TreeEnsemble::Parts& parts = model.parts();
  document["inputs"] = parts.inputs;
  document["classes"] = parts.classes;
  if (parts.is_boosted()) document["start"] = parts.base_scores;
  Lists lists;
  for (const Tree& tree : parts.trees)
    tree.for_each_node([&](uint32_t node) { write_node(tree, node, lists); });
  lists.for_each([&](auto& list) { list.write(document, store); });
}

Pipeline read_weights(TreeFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store) {
  const bool boosted = kind.name == "boost";
  constexpr size_t max_size = 1 << 28;
  document.allow_only({"format_version", "model", "inputs", "classes", "start", "kinds", "rows",
                       "features", "thresholds", "levels", "outputs", "values", "schema",
                       "training"});
  TreeEnsemble::Parts parts{document["inputs"].count(), document["classes"].count()};
  if (parts.inputs == 0 || parts.inputs > max_size)
    throw document["inputs"].fault(tr("expected a whole number from {0} to {1}", 1, max_size));
  if (parts.classes == 1 || parts.classes > max_size)
    throw document["classes"].fault(tr("expected 0 for regression, or at least two classes"));
  if (boosted || document.find("start")) {
    parts.base_scores = document["start"].numbers();
    const size_t scores = parts.classes > 2 ? parts.classes : 1;
    require_count(document["start"], boosted ? scores : 0, parts.base_scores.size());
  }
  Lists lists;
  lists.for_each([&](auto& list) { list.read(document, store); });
  Tree scratch(0);
  do {
    parts.trees.push_back(read_tree(parts, lists, scratch));
  } while (!lists.kinds.is_exhausted());
  lists.for_each([](const auto& list) { list.require_exhausted(); });
  Pipeline pipeline =
      with_positional_schema(kind, std::make_shared<TreeEnsemble>(std::move(parts)));
  pipeline.schema.raw = true;
  return pipeline;
}

void check_schema(const TreeEnsemble& model, const Schema& schema, const JsonReader& document) {
  std::map<uint32_t, bool> is_categorical;  // by feature
  for (const Tree& tree : model.parts().trees) {
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (tree.is_leaf(node)) continue;
      const SplitRule rule = tree.rule(node);
      const auto [known, is_new] = is_categorical.try_emplace(rule.feature);
      if (is_new) known->second = schema.ordinal_level_count(rule.feature) > 0;
      if (rule.levels.has_value() == known->second) continue;
      throw document["kinds"].fault(
          tr("a split does not suit the type of input {0}", rule.feature + 1));
    }
  }
}

}  // namespace workings
