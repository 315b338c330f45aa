#include "module.h"

#include "base/error.h"
#include "forking.h"
#include "pipeline/options.h"
#include "pipeline/version.h"

NB_MODULE(_engine, module) {
  using namespace workings;
  // Notebooks and worker pools keep models alive until the interpreter ends.
  nanobind::set_leak_warnings(false);
  const nanobind::exception<Error> registered(module, "Error", PyExc_ValueError);
  module.attr("version") = version();
  module.attr("settled_by_start") =
      std::vector<std::string>(settled_by_start.begin(), settled_by_start.end());
  const auto activations = names_of(Activation{});
  module.attr("activations") = std::vector<std::string>(activations.begin(), activations.end());
  python::stop_threads_before_forks();
  python::bind_model(module);
  python::bind_training(module);
  python::bind_sheets(module);
}
