#include "module.h"

#include "base/error.h"
#include "families/options.h"
#include "forking.h"
#include "pipeline/version.h"

void workings::python::with_messages(nb::handle messages, FunctionRef<void(Notes&)> work) {
  const auto worded = [&](const Text& text) {
    const auto names = nb::cast<OptionNames>(messages.attr("option_names")());
    return text.in(Language::en, &names);
  };
  Notes notes;
  try {
    work(notes);
  } catch (const Error& error) {
    throw Error(worded(error.message()), error.code());
  }
  for (const auto& [code, text] : notes) messages.attr("add_note")(name_of(code), worded(text));
}

NB_MODULE(_engine, module) {
  using namespace workings;
  // Notebooks and worker pools keep models alive until the interpreter ends.
  nanobind::set_leak_warnings(false);
  const nanobind::exception<Error> registered(module, "Error", PyExc_ValueError);
  module.attr("version") = version();
  std::vector<std::string> fixed_by_start;
  for (const Option& option : all_options()) {
    if (option.is_fixed_by_start) fixed_by_start.push_back(option.name);
  }
  module.attr("fixed_by_start") = fixed_by_start;
  const auto activations = names_of(Activation{});
  module.attr("activations") = std::vector<std::string>(activations.begin(), activations.end());
  python::stop_threads_before_forks();
  python::bind_model(module);
  python::bind_trees(module);
  python::bind_training(module);
  python::bind_comparison(module);
  python::bind_sheets(module);
}
