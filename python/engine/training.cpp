#include "pipeline/train.h"
#include "training_data.h"
#include "waiting.h"

namespace workings::python {
namespace {

using NamedLists = std::map<std::string, Array<double>>;

nb::dict to_dict(const std::map<std::string, std::vector<double>>& lists) {
  nb::dict dict;
  for (const auto& [name, list] : lists) dict[name.c_str()] = to_numpy(list);
  return dict;
}

// A network between two epochs, for Python to judge.
struct Epoch {
  const TrainingSet& set;
  Trainer* trainer = nullptr;
  std::shared_ptr<const Model> kept;  // in place of the last network
  size_t kept_step = 0;

  void keep() {
    kept = std::make_shared<Network>(trainer->pruned(trainer->network()));
    kept_step = trainer->steps();
  }

  // The held-out rows, and the predictions for them.
  std::pair<nb::object, nb::object> validate() const {
    std::vector<double> values;
    {
      const nb::gil_scoped_release release;
      values = trainer->network().predict(set.examples.features, set.rows.held_out).values;
      for (double& value : values) value = set.schema.target.scaling.undo(value);
    }
    return {to_numpy(set.rows.held_out), to_numpy(std::move(values))};
  }
};

struct Trained {
  Pipeline pipeline;
  Fit fit;
};

Trained fit(const TrainingData& data, const OptionValues& values, const Pipeline* start,
            const std::optional<NamedLists>& memory, bool detailed, nb::handle after_epoch,
            size_t threads, nb::handle bar, const nb::list& said) {
  const TrainOptions options = parse_options(values);
  Trained trained;
  Notes notes;
  wait_for(threads, bar, [&](const ProgressListener& listener) {
    // Starting centres are only numbers, with no schema of their own.
    const bool keeps_schema = start != nullptr && start->has_own_schema();
    const TrainingSet set =
        training_set_of(data, options, keeps_schema ? &start->schema : nullptr, notes);
    FitRequest request{.set = set,
                       .options = options,
                       .start = start != nullptr ? start->model.get() : nullptr,
                       .listener = listener,
                       .detail = detailed ? Detail::lists : Detail::none};
    if (request.start != nullptr && request.start->inputs() != set.schema.width()) {
      throw Error(tr("expected {0:value|values}, but found {1}", set.schema.width(),
                     request.start->inputs()));
    }
    TrainerState state;
    if (memory) {
      for (const auto& [name, list] : *memory)
        state.lists[name].assign(list.data(), list.data() + list.size());
      request.checkpoints.resumed = &state;
    }
    Epoch epoch{set};
    if (!after_epoch.is_none()) {
      request.after_epoch = [&](Trainer& trainer) {
        epoch.trainer = &trainer;
        const nb::gil_scoped_acquire acquire;
        return nb::cast<bool>(after_epoch(nb::cast(&epoch, nb::rv_policy::reference)));
      };
    }
    trained.fit = kind_of(options.model).fit(request, notes);
    if (epoch.kept) std::tie(trained.fit.model, trained.fit.step) = {epoch.kept, epoch.kept_step};
    trained.pipeline = pipeline_of(trained.fit, set, set.hash(),
                                   start != nullptr ? start->model->weights_hash() : "");
  });
  append_notes(notes, said);
  return trained;
}

}  // namespace

void bind_training(nb::module_& module) {
  nb::class_<TrainingData>(module, "TrainingData")
      .def(nb::init<Samples, std::optional<std::vector<std::string>>, std::vector<size_t>,
                    std::string, std::vector<std::string>, Array<double>,
                    std::optional<Array<double>>, std::map<size_t, double>>(),
           nb::arg("samples"), nb::arg("names").none(), nb::arg("categorical"),
           nb::arg("target_name"), nb::arg("classes"), nb::arg("targets"),
           nb::arg("weights").none(), nb::arg("offsets"));
  nb::class_<Epoch>(module, "Epoch")
      .def_prop_ro("risk", [](const Epoch& self) { return self.trainer->risk(); })
      .def_prop_ro("steepness", [](const Epoch& self) { return self.trainer->steepness(); })
      .def_prop_ro("rows", [](const Epoch& self) { return self.set.rows.train.size(); })
      .def_prop_rw(
          "rate", [](const Epoch& self) { return self.trainer->learning_rate(); },
          [](const Epoch& self, double rate) { self.trainer->set_learning_rate(rate); })
      .def("keep", &Epoch::keep)
      .def("validate", &Epoch::validate)
      .def("memory", [](const Epoch& self) { return to_dict(self.trainer->state().lists); });
  nb::class_<Trained>(module, "Trained")
      .def_prop_ro("model", [](const Trained& self) { return self.pipeline; })
      .def_prop_ro("stopped", [](const Trained& self) { return self.fit.stopped; })
      .def_prop_ro("counts", [](const Trained& self) { return self.fit.counts; })
      .def("take", [](Trained& self, const std::string& list) {
        return to_numpy(std::move(self.fit.lists.at(list)));
      });
  module.def("fit", fit, nb::arg("data"), nb::arg("options"), nb::arg("start").none(),
             nb::arg("memory").none(), nb::arg("detailed"), nb::arg("after_epoch").none(),
             nb::arg("threads"), nb::arg("bar").none(), nb::arg("notes"));
}

}  // namespace workings::python
