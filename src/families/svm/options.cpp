#include <fmt/core.h>

#include "families/svm/family.h"

namespace workings {

// Outside the unnamed namespace, so that OptionList finds them by their argument.
static void parse_value(const std::string& text, Gamma& gamma) {
  gamma.is_auto = text == "auto";
  if (text != "scale" && !gamma.is_auto) parse_value(text, gamma.value);
}
static OptionText format_value(Gamma gamma) {
  if (gamma.value) return format_value(*gamma.value);
  return gamma.is_auto ? "auto" : "scale";
}

Text SvmFamily::title() { return tr("SVMs"); }

std::vector<Kind> SvmFamily::kinds() {
  return {{"svm",
           {.rank = 70,
            .wide_rank = 50,
            .interval = 40,
            .max_rows = 30'000,
            .max_work = 2e10,
            .exponent = 2}}};
}

void SvmFamily::bind_options(Options& options, const Kind&, OptionList& list) {
  list.add("kernel", options.kernel, "NAME",
           tr("linear, poly, rbf, sigmoid or exponential (default: rbf)"));
  list.add("C", options.c, "C",
           tr("The cost of errors; smaller is smoother (default: 1). Also for logistic"));
  list.add("gamma", options.gamma, "G|scale",
           tr("The kernel's γ (default: scale, 1 / (features × variance))"));
  list.add("degree", options.degree, "N", tr("The degree of the poly kernel (default: 3)"));
  list.add("coef0", options.coef0, "X",
           tr("The constant of the poly and sigmoid kernels (default: 0)"));
  list.add("nu", options.nu, "F",
           tr("Use ν-SVC or ν-SVR: at least this fraction of the rows are support vectors"));
  list.add("epsilon", options.epsilon, "E",
           tr("Regression ignores errors up to this, in scaled units (default: 0.1)"));
  list.add("one-class", options.one_class, "",
           tr("Learn what is normal, with no target; --nu is the fraction of outliers"));
  list.add("probability", options.probability, "",
           tr("Also estimate probabilities, which then decide the class"));
  list.add("tol", options.tolerance, "T",
           tr("The solver's tolerance (default: 0.001). Also for logistic, linear and kmeans"));
  list.add("cache-mb", options.cache_mb, "MB",
           tr("The most memory for kernel values (default: 400)"));
  list.begin(OptionGroup::hidden);
  list.add("most-iterations", options.max_iterations);
  list.add("no-shrinking", options.no_shrinking);
  list.add("serial-numbers", options.has_serial_numbers);
}

void SvmFamily::complete_options(Options& options, const OptionContext& context) {
  const KernelKind kernel = options.kernel;
  forbid_together(options.one_class && context.given.contains("class-weight"), "--class-weight",
                  "--one-class");
  // The linear kernel's solver keeps w, so it has no kernel rows for a GPU to compute.
  forbid_together(context.device != Device::cpu && kernel == KernelKind::linear, "--device cuda",
                  "--kernel linear");
  require_positive("--C", options.c);
  require_positive("--nu", options.nu);
  require_positive("--tol", options.tolerance);
  require_positive("--cache-mb", options.cache_mb);
  require_positive("--most-iterations", options.max_iterations);
  require_usage(options.nu.value_or(0) <= 1, tr("{0} must be at most 1", "--nu"));
  require_usage(kernel != KernelKind::precomputed || options.has_serial_numbers,
                tr("a precomputed kernel needs the command svm-train"));
  const auto lacks = [&](const char* name) {
    return tr("--kernel {0} does not take {1}", name_of(kernel), name);
  };
  require_usage(!options.gamma || kernel != KernelKind::linear, lacks("--gamma"));
  require_usage(!options.degree || kernel == KernelKind::poly, lacks("--degree"));
  require_usage(!options.coef0 || kernel == KernelKind::poly || kernel == KernelKind::sigmoid,
                lacks("--coef0"));
}

Traits SvmFamily::traits(const Options& options, const Kind&) {
  InputNeeds inputs{.takes_sparse = true, .scales_target = true};
  if (options.kernel == KernelKind::linear) inputs.extrapolation = Extrapolation::linear;
  if (options.one_class) {
    inputs.task = Task::classification;
    inputs.extrapolation = Extrapolation::anomaly;
    inputs.one_class = true;
  }
  return {.inputs = inputs, .runs_on_gpu = true, .splits_rows = options.probability};
}

std::vector<OptionValues> SvmFamily::candidates(const Options&, const Kind&,
                                                const TrainingSet& set) {
  constexpr size_t max_kernel_features = 10'000;
  const Features& features = set.examples.features;
  std::vector<OptionValues> all{{{"kernel", "linear"}}};
  if (feature_count(features) <= max_kernel_features && !set.schema.has_text()) {
    const double gamma = gamma_for_scale(features, set.rows.train);
    all = {{},
           {{"C", "10"}},
           {{"gamma", fmt::format("{:.2g}", gamma / 4)}},
           {{"C", "3"}, {"gamma", fmt::format("{:.2g}", gamma * 3)}}};
  }
  // One score can be calibrated afterwards, but one-vs-one scores must be coupled.
  for (OptionValues& own : all) {
    if (set.examples.classes > 2) own["probability"] = "true";
  }
  return all;
}

}  // namespace workings
