#include "families/loss.h"

namespace workings {

// Outside an unnamed namespace, so that OptionList finds them by their argument.
static void parse_value(const std::string& text, LossChoice& choice) {
  const std::optional<Loss> loss = from_name<Loss>(text);
  require_usage(
      loss && loss != Loss::cross_entropy,
      tr("{0} is not one of {1}", quote(text), "squared, absolute, poisson, gamma, quantile"));
  choice.loss = *loss;
}
static OptionText format_value(LossChoice choice) { return name_of(choice.loss); }

void bind_loss(LossOptions& options, OptionList& list) {
  list.add_fixed_by_start("loss", options.chosen, "NAME",
                          tr("A regression's loss: squared, absolute, poisson, gamma or quantile "
                             "(default: squared). Also for linear and boost"));
  list.add_fixed_by_start("quantile", options.quantile, "Q",
                          tr("Predict this quantile of the target, such as 0.9"));
}

void complete_loss(LossOptions& options) {
  if (options.quantile && !options.chosen) options.chosen = {Loss::quantile};
  const bool is_quantile = options.function().kind == Loss::quantile;
  require_usage(!is_quantile || options.quantile,
                tr("{0} needs {1}", "--loss quantile", "--quantile"));
  require_usage(is_quantile || !options.quantile,
                tr("{0} needs {1}", "--quantile", "--loss quantile"));
  require_positive("--quantile", options.quantile);
  require_below_one("--quantile", options.quantile);
}

InputNeeds with_loss(InputNeeds needs, const LossOptions& options) {
  if (!options.chosen) return needs;
  const LossFunction loss = options.function();
  needs.task = Task::regression;
  needs.link = loss.link();
  needs.needs_positive_target = loss.kind == Loss::gamma;
  needs.quantile = options.quantile;
  return needs;
}

}  // namespace workings
