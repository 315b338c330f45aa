// A pipeline as the class Model: predicting, saving, and showing its parts.
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "forking.h"
#include "formats/model_file.h"
#include "formats/schema.h"
#include "samples.h"
#include "waiting.h"
#include "workflow/contributions.h"
#include "workflow/predict.h"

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
    // scikit-learn's metrics want probabilities that add up to 1 as doubles.
    const double total =
        output == Output::scores ? 1 : std::accumulate(own.begin(), own.end(), 0.0);
    for (const float number : own) numbers.push_back(number / total);
  }
  return rows.cols;
}

nb::object predict_samples(const Pipeline& pipeline, const Samples& samples, Output output,
                           size_t threads, bool on_gpu, nb::handle messages) {
  const Arrays arrays = arrays_of(samples);
  const size_t count = count_rows(arrays);
  std::vector<double> numbers;
  size_t width = 0;
  const auto use = [&](const Predictions& block) {
    width = append_output(block, output, numbers);
    if (numbers.size() == count * width) return;
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  with_messages(messages, [&](Notes& notes) {
    const auto work = [&] {
      predict({.pipeline = pipeline, .device = on_gpu ? Device::cuda : Device::cpu}, arrays, notes,
              use);
    };
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    threads == 0 ? work() : with_threads(threads, work);
  });
  if (output == Output::classes) return to_numpy<int64_t>({numbers.begin(), numbers.end()});
  return to_numpy(std::move(numbers),
                  output == Output::values ? std::vector{count} : std::vector{count, width});
}

nb::object predict_interval(const Pipeline& pipeline, const Samples& samples, double coverage,
                            nb::handle messages) {
  const Arrays arrays = arrays_of(samples);
  std::vector<double> ends;
  with_messages(messages, [&](Notes& notes) {
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    predict({.pipeline = pipeline, .interval = coverage}, arrays, notes,
            [&](const PredictedBlock& block) {
              for (size_t r = 0; r < block.low.size(); ++r)
                ends.insert(ends.end(), {block.low[r], block.high[r]});
            });
  });
  return to_numpy(std::move(ends), {count_rows(arrays), 2});
}

Pipeline calibrated(const Pipeline& pipeline, const Samples& samples, const Array<double>& targets,
                    nb::handle messages) {
  const Arrays arrays = arrays_of(samples);
  Pipeline result;
  with_messages(messages, [&](Notes& notes) {
    const EngineInUse in_use;
    const nb::gil_scoped_release release;
    result = with_intervals(pipeline, arrays, span_of(targets), notes);
  });
  return result;
}

nb::dict contributions(const Pipeline& pipeline, const Samples& samples,
                       std::optional<size_t> of_class, size_t threads, nb::handle messages) {
  const Arrays arrays = arrays_of(samples);
  Contributions found;
  with_messages(messages, [&](Notes& notes) {
    wait_for(threads, nb::none(), [&](const ProgressListener& listener) {
      const Table table = table_of(pipeline.schema, arrays);
      const ColumnMatch match{all_columns(table)};
      const Background background = require_background(pipeline, table, match, notes);
      found = find_contributions({pipeline, background, of_class, {}, listener}, table, match);
    });
  });
  const std::vector shape{found.base.size(), found.columns};
  found.standard_errors.resize(found.values.size());
  nb::dict parts;
  parts["units"] = name_of(found.units);
  parts["classes"] = to_numpy<int64_t>({found.classes.begin(), found.classes.end()});
  parts["base"] = to_numpy(std::move(found.base));
  parts["explained"] = to_numpy(std::move(found.explained));
  parts["values"] = to_numpy(std::move(found.values), shape);
  parts["errors"] = to_numpy(std::move(found.standard_errors), shape);
  return parts;
}

Pipeline with_priors(Pipeline pipeline, std::vector<double> priors) {
  pipeline.decision.priors = std::move(priors);
  pipeline.decision.threshold.reset();
  return pipeline;
}

// Each row holds a centroid, or else a linear model's weights and then its bias.
Pipeline with_parameters(Pipeline pipeline, const Array<double>& parameters) {
  std::vector<double> values(parameters.data(), parameters.data() + parameters.size());
  const size_t inputs = pipeline.model.inputs();
  if (const auto* linear = pipeline.model.find<LinearModel>()) {
    pipeline.model = std::make_shared<LinearModel>(linear->kind(), inputs, std::move(values));
  } else {
    pipeline.model = std::make_shared<Centroids>(inputs, std::move(values));
  }
  pipeline.intervals.reset();
  return pipeline;
}

std::vector<size_t> input_widths(const Pipeline& pipeline) {
  std::vector<size_t> widths;
  for (size_t i = 0; i < pipeline.schema.input_count(); ++i)
    widths.push_back(pipeline.schema.input_width(i));
  return widths;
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
      .def_prop_ro("kind", [](const Pipeline& self) { return self.kind->name; })
      .def_prop_ro("gives_probabilities",
                   [](const Pipeline& self) { return self.gives_probabilities(); })
      .def_prop_ro("is_raw", [](const Pipeline& self) { return self.schema.raw; })
      .def("schema",
           [](const Pipeline& self) {
             Tensors unlisted;
             return compact_json(write_schema(self.schema, &unlisted));
           })
      .def_prop_ro("has_intervals", [](const Pipeline& self) { return self.intervals.has_value(); })
      .def_prop_ro("input_widths", input_widths)
      .def("with_intervals", calibrated)
      .def("with_parameters", with_parameters)
      .def("with_priors", with_priors)
      .def("predict_interval", predict_interval)
      .def("contributions", contributions, nb::arg("samples"), nb::arg("of_class").none(),
           nb::arg("threads"), nb::arg("messages"))
      .def("parts", parts_of)
      .def("predict", predict_samples);
}

}  // namespace workings::python
