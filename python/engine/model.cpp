// A pipeline as the class Model: predicting, saving, and showing its parts.
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "features/out_of_range.h"
#include "forking.h"
#include "formats/model_file.h"
#include "formats/schema.h"
#include "models/trees/ensemble.h"
#include "samples.h"

namespace workings::python {
namespace {

enum class Output { values, classes, scores, probabilities };

// Gives their width.
size_t append_output(const Predictions& found, Output output, std::vector<double>& numbers) {
  if (output <= Output::classes) {
    numbers.insert(numbers.end(), found.values.begin(), found.values.end());
    return 1;
  }
  const ConstView rows = (output == Output::scores ? found.scores : found.probabilities).view();
  for (size_t r = 0; r < rows.rows; ++r) {
    const std::span own(rows.row(r), rows.cols);
    // scikit-learn's metrics want chances that add up to 1 as doubles.
    const double total =
        output == Output::scores ? 1 : std::accumulate(own.begin(), own.end(), 0.0);
    for (const float number : own) numbers.push_back(number / total);
  }
  return rows.cols;
}

// A model that takes its inputs as they are, as scikit-learn's do, is as quiet as they are.
void note_clipped_columns(const Schema& schema, const Samples& samples, Notes& notes) {
  const auto clips = [](const InputColumn& input) {
    return input.numeric_transform().clip != Bounds{};
  };
  if (std::ranges::none_of(schema.inputs, clips)) return;
  const Table table = table_of(schema, samples);
  note_out_of_range(schema, table, {all_columns(table)}, notes);
}

// In blocks of about a tenth of a second, between which Python handles signals.
nb::object predict(const Pipeline& pipeline, const Samples& samples, Output output, size_t threads,
                   bool on_gpu, const nb::list& said) {
  const size_t count = count_rows(samples);
  std::vector<double> numbers;
  size_t width = 0;
  Notes notes;
  const auto work = [&] {
    const Features features = features_of(pipeline.schema, samples, notes);
    note_clipped_columns(pipeline.schema, samples, notes);
    const Table place{samples_name};
    for (size_t first = 0, block = 4096; first < count;) {
      const Stopwatch clock;
      Rows rows(std::min(block, count - first));
      std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
      width = append_output(
          predict_rows(pipeline, place, features, rows, on_gpu ? Device::cuda : Device::cpu),
          output, numbers);
      if ((first += rows.size()) == count) return;
      if (clock.seconds() < 0.05) block *= 2;
      const nb::gil_scoped_acquire acquire;
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    }
  };
  {
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    threads == 0 ? work() : with_threads(threads, work);
  }
  append_notes(notes, said);
  if (output == Output::classes) return to_numpy<int64_t>({numbers.begin(), numbers.end()});
  return to_numpy(std::move(numbers),
                  output == Output::values ? std::vector{count} : std::vector{count, width});
}

// The file's document, and the tensors that it names.
std::pair<std::string, nb::dict> parts_of(const Pipeline& pipeline) {
  Tensors store;
  const std::string document = compact_json(write_document(pipeline, &store));
  nb::dict tensors;
  for (auto& [name, tensor] : store) {
    tensors[name.c_str()] =
        std::visit([](auto& own) { return to_numpy(std::move(own.values), own.shape); }, tensor);
  }
  return {document, tensors};
}

const TreeEnsemble::Parts& trees_of(const Pipeline& pipeline) {
  return dynamic_cast<const TreeEnsemble&>(*pipeline.model).parts();
}

Pipeline one_tree(const Pipeline& forest, size_t tree) {
  const TreeEnsemble::Parts& all = trees_of(forest);
  return {ModelKind::tree, forest.schema,
          std::make_shared<TreeEnsemble>(
              TreeEnsemble::Parts{all.inputs, all.classes, {}, {all.trees.at(tree)}})};
}

// Of the first tree. A leaf has the child −1, and a question about categories the threshold NaN.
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
  const Rows rows = all_rows(count_rows(samples));
  std::vector<int64_t> leaves(rows.size() * trees.size());
  {
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    Notes unheard;
    const Features features = features_of(pipeline.schema, samples, unheard);
    for (size_t t = 0; t < trees.size(); ++t) {
      find_leaves(trees[t], features, rows,
                  [&](size_t r, uint32_t leaf) { leaves[r * trees.size() + t] = leaf; });
    }
  }
  return to_numpy(std::move(leaves), {rows.size(), trees.size()});
}

nb::bytes bytes_of(const Pipeline& pipeline) {
  const std::string bytes = write_model(pipeline, ModelFormat::safetensors);
  return nb::bytes(bytes.data(), bytes.size());
}

void construct(Pipeline* self, const nb::bytes& bytes) {
  new (self) Pipeline(read_model({bytes.c_str(), bytes.size()}, "model"));
}

}  // namespace

void bind_model(nb::module_& module) {
  nb::enum_<Output>(module, "Output")
      .value("values", Output::values)
      .value("classes", Output::classes)
      .value("scores", Output::scores)
      .value("probabilities", Output::probabilities);
  nb::class_<Pipeline>(module, "Model")
      .def("__init__", construct)
      .def("__setstate__", construct)
      .def("__getstate__", bytes_of)
      .def_static("load", load_model)
      .def("save", save_model)
      .def_prop_ro("kind", [](const Pipeline& self) { return name_of(self.kind); })
      .def_prop_ro("gives_probabilities",
                   [](const Pipeline& self) { return self.model->gives_probabilities(); })
      .def("schema", [](const Pipeline& self) { return compact_json(write_schema(self.schema)); })
      .def("parts", parts_of)
      .def("predict", predict)
      .def("count_trees", [](const Pipeline& self) { return trees_of(self).trees.size(); })
      .def("one_tree", one_tree)
      .def("nodes", nodes_of)
      .def("leaves", leaves_of);
}

}  // namespace workings::python
