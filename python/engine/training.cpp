#include "samples.h"
#include "waiting.h"
#include "workflow/train.h"

namespace workings::python {
namespace {

using NamedLists = std::map<std::string, Array<double>>;

nb::dict to_dict(const std::map<std::string, std::vector<double>>& lists) {
  nb::dict dict;
  for (const auto& [name, list] : lists) dict[name.c_str()] = to_numpy(list);
  return dict;
}

// The held-out rows, and the predictions for them.
std::pair<nb::object, nb::object> validate(const Epoch& epoch) {
  const TrainingSet& set = epoch.set;
  std::vector<double> values;
  {
    const nb::gil_scoped_release release;
    values = epoch.trainer.network().predict(set.examples.features, set.rows.held_out).values;
    unscale(set.schema.target, values);
    finish_values(set.schema.target, set.examples.offsets, set.rows.held_out, values);
  }
  return {to_numpy(set.rows.held_out), to_numpy(std::move(values))};
}

// For each other output of a tree or forest, its model and its results.
nb::list other_outputs_of(const FitData& data, const TrainResult& result) {
  nb::list outputs;
  const auto* trees = std::get_if<TreeResult>(&result.fit.result);
  for (size_t o = 0; trees != nullptr && o < trees->other_outputs.size(); ++o) {
    const ForestFit& forest = trees->other_outputs[o];
    Pipeline own{result.pipeline.kind, result.pipeline.schema,
                 std::make_shared<TreeEnsemble>(forest.model)};
    Target& target = own.schema.target;
    target = {target.name, target.task, data.other_outputs[o].first};
    own.background = result.pipeline.background;
    outputs.append(
        nb::make_tuple(std::move(own), to_dict({{"node_statistics", forest.node_statistics},
                                                {"out_of_bag_scores", forest.out_of_bag_scores}})));
  }
  return outputs;
}

// `loss` takes the rows, their predicted classes or values, and any probabilities.
ValidationLoss validation_loss_of(nb::handle loss) {
  if (loss.is_none()) return {};
  return [loss](const Predictions& found, const Rows& rows) {
    const ConstView view = found.probabilities.view();
    std::vector<double> flat;
    for (size_t r = 0; view.cols > 0 && r < view.rows; ++r)
      flat.insert(flat.end(), view.row(r), view.row(r) + view.cols);
    const nb::gil_scoped_acquire acquire;
    return nb::cast<double>(
        loss(to_numpy(rows), to_numpy(found.values), to_numpy(std::move(flat))));
  };
}

std::tuple<Pipeline, std::string, nb::dict> fit(const FitData& data, const OptionValues& values,
                                                const Pipeline* start,
                                                const std::optional<NamedLists>& memory,
                                                bool detailed, nb::handle after_epoch,
                                                nb::handle validation_loss, size_t threads,
                                                nb::handle bar, nb::handle messages) {
  ArrayData arrays = data.borrow();
  std::vector<OtherOutput> others;
  for (const auto& [classes, targets] : data.other_outputs)
    others.push_back({classes.size(), {targets.data(), targets.data() + targets.size()}});
  arrays.other_outputs = others;
  TrainRequest request{
      .data = arrays, .start = start, .detail = detailed ? Detail::lists : Detail::none};
  request.validation_loss = validation_loss_of(validation_loss);
  TrainerState state;
  if (memory) {
    for (const auto& [name, list] : *memory)
      state.lists[name].assign(list.data(), list.data() + list.size());
    request.optimizer_state = &state;
  }
  if (!after_epoch.is_none()) {
    request.after_epoch = [&](Epoch& epoch) {
      const nb::gil_scoped_acquire acquire;
      return nb::cast<bool>(after_epoch(nb::cast(&epoch, nb::rv_policy::reference)));
    };
  }
  TrainResult result;
  with_messages(messages, [&](Notes& notes) {
    request.options = parse_options(values);
    wait_for(threads, bar, [&](const ProgressListener& listener) {
      request.listener = listener;
      result = train(request, notes);
      release_freed_memory(arrays.arrays);
    });
  });
  nb::dict results;
  const auto to_python = [](const auto& own) {
    nb::object converted;
    if constexpr (requires { own.begin(); }) {
      converted = to_numpy<double>({own.begin(), own.end()});
    } else {
      converted = nb::cast(own);
    }
    return converted;
  };
  for (const auto& [name, value] : result.fit.named_results())
    results[name.c_str()] = std::visit(to_python, value);
  results["other_outputs"] = other_outputs_of(data, result);
  return {std::move(result.pipeline), result.fit.stopped, results};
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<FitData>(module, "TrainingData")
      .def(nb::init<Samples, std::optional<std::vector<std::string>>, std::vector<size_t>,
                    std::string, std::vector<std::string>, Array<double>,
                    std::optional<Array<double>>, std::map<size_t, double>, Rows,
                    std::optional<Array<double>>, decltype(FitData::other_outputs), size_t>(),
           nb::arg("samples"), nb::arg("names").none(), nb::arg("categorical"),
           nb::arg("target_name"), nb::arg("classes"), nb::arg("targets"),
           nb::arg("weights").none(), nb::arg("offsets"), nb::arg("groups"),
           nb::arg("times").none(), nb::arg("other_outputs"), nb::arg("validation_rows"));
  nb::class_<Epoch>(module, "Epoch")
      .def_prop_ro("risk", [](const Epoch& self) { return self.trainer.risk(); })
      .def_prop_ro("gradient_norm", [](const Epoch& self) { return self.trainer.gradient_norm(); })
      .def_prop_ro("rows", [](const Epoch& self) { return self.set.rows.train.size(); })
      .def_prop_rw(
          "rate", [](const Epoch& self) { return self.trainer.learning_rate(); },
          [](const Epoch& self, double rate) { self.trainer.set_learning_rate(rate); })
      .def("keep", &Epoch::keep)
      .def("validate", validate)
      .def("memory", [](const Epoch& self) { return to_dict(self.trainer.state().lists); });
  module.def("fit", fit, nb::arg("data"), nb::arg("options"), nb::arg("start").none(),
             nb::arg("memory").none(), nb::arg("detailed"), nb::arg("after_epoch").none(),
             nb::arg("validation_loss").none(), nb::arg("threads"), nb::arg("bar").none(),
             nb::arg("messages"));
}

}  // namespace workings::python
