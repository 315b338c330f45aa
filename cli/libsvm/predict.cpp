// svm-predict
#include <fmt/format.h>

#include "base/files.h"
#include "formats/libsvm_text.h"
#include "libsvm/answers.h"
#include "libsvm/tools.h"

namespace workings::cli::libsvm {
namespace {

std::string format_answers(const std::vector<Answer>& answers, const std::vector<int32_t>& labels) {
  std::string text;
  const auto end = std::back_inserter(text);
  if (!answers[0].probabilities.empty()) {
    // Only a one-class SVM has probabilities but no labels.
    text = labels.empty() ? "label normal outlier\n"
                          : fmt::format("labels {}\n", fmt::join(labels, " "));
  }
  for (const Answer& answer : answers) {
    fmt::format_to(end, "{:.17g}", answer.value);
    for (const double chance : answer.probabilities) fmt::format_to(end, " {:g}", chance);
    text += '\n';
  }
  return text;
}

// Scripts parse these lines, so they are LIBSVM's in every language.
std::string preamble(const LibsvmModel& model, bool with_probabilities, const std::string& file) {
  const double sigma = model.parts.laplace_scale;
  const bool has_probabilities =
      sigma > 0 || !model.parts.sigmoids.empty() || !model.parts.density_marks.empty();
  if (!with_probabilities) {
    return has_probabilities ? "Model supports probability estimates, but disabled in prediction.\n"
                             : "";
  }
  if (!has_probabilities && model.labels.size() != 1) {
    throw error_at({file}, tr("this model has no probabilities; train it with -b 1"));
  }
  if (!is_regression(model.parts.type)) return "";
  return fmt::format(
      "Prob. model for test data: target value = predicted value + z,\n"
      "z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={:g}\n",
      sigma);
}

std::string format_scores(const Scores& scores, size_t rows, SvmType type) {
  if (!is_regression(type)) {
    return fmt::format("Accuracy = {:g}% ({}/{}) (classification)\n", scores.percent,
                       scores.correct, rows);
  }
  return fmt::format(
      "Mean squared error = {:g} (regression)\n"
      "Squared correlation coefficient = {:g} (regression)\n",
      scores.mean_squared_error, scores.squared_correlation);
}

void run_svm_predict(Flags& flags, Console& console) {
  bool with_probabilities = false;
  bool quiet = false;
  while (const auto flag = flags.next()) {
    if (flag == "-b") {
      with_probabilities = flags.integer(0, 1) == 1;
    } else if (flag == "-q") {
      quiet = true;
    } else {
      throw flags.unknown();
    }
  }
  const std::vector<std::string> files = flags.files(3, 3);
  require_output(files[2], {files[0], files[1]});
  LibsvmModel model = parse_libsvm_text(read_file(files[1]), files[1]);
  const std::string opening = preamble(model, with_probabilities, files[1]);
  const SvmType type = model.parts.type;

  Data data = read_data(files[0]);
  auto& vectors = std::get<SparseRows<float>>(model.parts.vectors);
  if (model.parts.kernel.kind == KernelKind::precomputed && vectors.width > 0) {
    require_kernel_values(data, vectors.width - 1);
  }
  // A feature that no vector has still counts in a distance.
  share_features({&vectors, &data.features});
  Predictor predictor{.labels = {model.labels.begin(), model.labels.end()}};
  if (model.labels.size() != 1) predictor.svm = std::make_shared<Svm>(std::move(model.parts));
  const Rows rows = all_rows(data.labels.size());
  const Features features = packed(std::move(data.features));
  const std::vector<Answer> answers = answer(predictor, data, features, rows, with_probabilities);

  write_file(files[2], format_answers(answers, model.labels));
  if (!quiet)
    console.print(opening + format_scores(score(answers, data.labels), rows.size(), type));
}

}  // namespace

Tool predict_tool() {
  return {"svm-predict", tr("Predict with a LIBSVM model, with LIBSVM's arguments"),
          tr("Usage: svm-predict [flags] DATA MODEL OUTPUT\n"
             "  -b 0|1       Give probabilities, which then decide the class (default: 0)\n"
             "  -q           Print nothing\n"
             "  --threads N, --lang en|zh\n"),
          run_svm_predict};
}

}  // namespace workings::cli::libsvm
