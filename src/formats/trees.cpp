// The nodes of all the trees stand in one run, each before its left branch and then its right.
// Each list holds what one kind of node has, in that order.
#include "formats/trees.h"

#include <nlohmann/json.hpp>

namespace workings {
namespace {

// In "kinds". A question's kind is one more if missing cells go left.
constexpr int32_t leaf = 0;
constexpr int32_t by_number = 1;
constexpr int32_t by_level = 3;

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
  bool is_spent() const { return taken_ == values_.size(); }
  T take() {
    if (is_spent()) throw fault(tr("the list ends before the trees do"));
    return values_[taken_++];
  }
  uint32_t take_below(size_t limit) {
    const T value = take();
    if (value >= 0 && static_cast<size_t>(value) < limit) return static_cast<uint32_t>(value);
    throw fault(tr("expected a whole number from {0} to {1}", 0, limit - 1));
  }
  void require_spent() const {
    if (!is_spent()) require_count((*document_)[key_], taken_, values_.size());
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
  List<int32_t> levels{"levels"};    // how many go left, then which
  List<int32_t> outputs{"outputs"};  // how many a leaf adds to, then which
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
  const Question question = tree.question(node);
  lists.kinds.add((question.levels ? by_level : by_number) + (question.missing_left ? 1 : 0));
  lists.features.add(question.feature);
  if (!question.levels) return lists.thresholds.add(question.threshold);
  lists.levels.add(question.levels->count());
  for (size_t level = 0; level < question.levels->size(); ++level) {
    if ((*question.levels)[level]) lists.levels.add(level);
  }
}

Question read_question(int32_t kind, size_t inputs, Lists& lists) {
  Question question{.feature = lists.features.take_below(inputs), .missing_left = kind % 2 == 0};
  if (kind < by_level) {
    question.threshold = lists.thresholds.take();
    return question;
  }
  question.levels.emplace();
  for (size_t count = lists.levels.take_below(RawFeatures::max_levels + 1); count > 0; --count)
    question.levels->set(lists.levels.take_below(RawFeatures::max_levels));
  return question;
}

Tree read_tree(const Ensemble::Parts& parts, Lists& lists) {
  Tree tree(0);
  std::vector<LeafValue> values;
  for (std::vector<uint32_t> open{0}; !open.empty();) {
    const uint32_t node = open.back();
    open.pop_back();
    const auto kind = static_cast<int32_t>(lists.kinds.take_below(by_level + 2));
    tree.set_rows(node, lists.rows.take_below(INT32_MAX));
    if (kind != leaf) {
      const uint32_t left = tree.split(node, read_question(kind, parts.inputs, lists), 0, 0);
      open.insert(open.end(), {left + 1, left});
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

void write_trees(const Ensemble::Parts& parts, Json& document, Tensors* store) {
  document["inputs"] = parts.inputs;
  document["classes"] = parts.classes;
  if (parts.is_boosted()) document["start"] = parts.start;
  Lists lists;
  for (const Tree& tree : parts.trees)
    tree.for_each_node([&](uint32_t node) { write_node(tree, node, lists); });
  lists.for_each([&](auto& list) { list.write(document, store); });
}

Ensemble read_trees(bool boosted, const JsonReader& document, const Tensors& store) {
  constexpr size_t most = 1 << 28;
  document.allow_only({"format_version", "model", "inputs", "classes", "start", "kinds", "rows",
                       "features", "thresholds", "levels", "outputs", "values", "schema",
                       "training"});
  Ensemble::Parts parts{document["inputs"].count(), document["classes"].count()};
  if (parts.inputs == 0 || parts.inputs > most)
    throw document["inputs"].fault(tr("expected a whole number from {0} to {1}", 1, most));
  if (parts.classes == 1 || parts.classes > most)
    throw document["classes"].fault(tr("expected 0 for regression, or at least two classes"));
  if (boosted || document.find("start")) {
    parts.start = document["start"].numbers();
    const size_t scores = parts.classes > 2 ? parts.classes : 1;
    require_count(document["start"], boosted ? scores : 0, parts.start.size());
  }
  Lists lists;
  lists.for_each([&](auto& list) { list.read(document, store); });
  do {
    parts.trees.push_back(read_tree(parts, lists));
  } while (!lists.kinds.is_spent());
  lists.for_each([](const auto& list) { list.require_spent(); });
  return Ensemble(std::move(parts));
}

void check_questions(const Ensemble::Parts& parts, const Schema& schema,
                     const JsonReader& document) {
  for (const Tree& tree : parts.trees) {
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (tree.is_leaf(node)) continue;
      const Question question = tree.question(node);
      if (question.levels.has_value() == (schema.level_count(question.feature) > 0)) continue;
      throw document["kinds"].fault(
          tr("a question does not suit the type of input {0}", question.feature + 1));
    }
  }
}

}  // namespace workings
