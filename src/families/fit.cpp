#include "families/fit.h"

namespace workings {

void Fit::end_after(size_t iterations, bool converged) {
  step = iterations;
  stopped = converged ? "converged" : "iteration_limit";
  ending = converged ? tr("converged after {0:iteration|iterations}", iterations)
                     : tr("reached the limit of {0:iteration|iterations}", iterations);
}

std::vector<NamedResult> Fit::named_results() const {
  return std::visit([](const auto& own) { return Families::name_results(own); }, result);
}

Fit fit_model(const FitRequest& request, Notes& notes) {
  return std::visit([&](const auto& own) { return Families::fit(own, request, notes); },
                    request.options.family);
}

}  // namespace workings
