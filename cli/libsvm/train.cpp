// svm-train
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/random.h"
#include "base/strings.h"
#include "formats/libsvm_text.h"
#include "libsvm/answers.h"
#include "libsvm/tools.h"
#include "libsvm/train_flags.h"
#include "models/svm/training.h"

namespace workings::cli::libsvm {
namespace {

// In order of first appearance, but +1 before −1, so that a positive score means +1.
std::vector<double> labels_among(const Data& data, const Rows& rows) {
  std::vector<double> labels;
  std::set<double> seen;
  for (const Row row : rows) {
    if (seen.insert(data.labels[row]).second) labels.push_back(data.labels[row]);
  }
  if (labels == std::vector<double>{-1, 1}) std::swap(labels[0], labels[1]);
  return labels;
}

// LIBSVM would cut 0.2 and 0.7 down to one class, 0.
void require_whole_labels(const Data& data) {
  for (size_t row = 0; row < data.labels.size(); ++row) {
    if (as_libsvm_label(data.labels[row])) continue;
    throw error_at(
        data.place(row),
        tr("a LIBSVM model's labels are whole numbers of 32 bits, and {0} is not. Number "
           "the classes 1, 2, 3…, or for regression pass -s 3",
           format_number(data.labels[row])));
  }
}

// Scripts parse these lines, so they are LIBSVM's in every language. `weight` is that of both
// classes, if they have the same.
std::string format_solution(const Solution& solution, SvmType type, std::optional<double> weight) {
  std::string text = fmt::format("*\noptimization finished, #iter = {}\n", solution.iterations);
  if (type == SvmType::nu_svc) {
    text += fmt::format("C = {:f}\n", solution.implied_parameter);
  } else if (type == SvmType::nu_svr) {
    text += fmt::format("epsilon = {:f}\n", solution.implied_parameter);
  } else if (type != SvmType::one_class && weight > 0) {
    text += fmt::format("nu = {:f}\n", solution.implied_parameter / *weight);
  }
  const auto vectors =
      std::ranges::count_if(solution.coefficients, [](double c) { return c != 0; });
  return text + fmt::format("obj = {:f}, rho = {:f}\nnSV = {}, nBSV = {}\n", solution.objective,
                            0 - solution.bias, vectors, solution.bounded_vectors);
}

class Training {
 public:
  Training(TrainFlags flags, Console& console)
      : flags_(std::move(flags)), console_(console), data_(read_data(flags_.data)) {
    KernelFunction& kernel = flags_.settings.kernel;
    if (kernel.kind == KernelKind::precomputed) require_kernel_matrix(data_);
    if (kernel.gamma == 0 && data_.features.width > 1) {
      kernel.gamma = 1 / static_cast<double>(data_.features.width - 1);
    }
    indices_ = share_features({&data_.features});
    examples_ = {.features = packed(std::move(data_.features)), .targets = data_.labels};
    if (separates_classes(type())) weigh_classes();
  }

  void write_model() {
    if (separates_classes(type())) require_whole_labels(data_);
    const Predictor model = fit(all_rows(data_.labels.size()));
    if (flags_.settings.probability && type() == SvmType::one_class &&
        model.svm->parts().density_marks.empty()) {
      note(
          tr("the model has no probabilities, because they need at least 5 training rows on each "
             "side of the boundary"));
    }
    const std::vector<int32_t> labels(model.labels.begin(), model.labels.end());
    const SvmParts undecided{type(), flags_.settings.kernel};
    const auto index_of = [&](size_t feature) {
      return indices_.empty() ? feature : indices_[feature];
    };
    write_file(flags_.model,
               format_libsvm_text(model.svm ? model.svm->parts() : undecided, labels, index_of));
  }

  void cross_validate() {
    const size_t rows = data_.labels.size();
    if (rows < 2) throw error_at({data_.file}, tr("cross-validation needs at least two rows"));
    if (flags_.folds > rows) note(tr("there are more folds than rows, so each row is a fold"));
    const size_t folds = std::min(flags_.folds, rows);
    const std::vector<size_t> fold_of = deal(folds);
    std::vector<Answer> answers(rows);
    for (size_t fold = 0; fold < folds; ++fold) {
      Rows seen;
      Rows unseen;
      for (Row row = 0; row < rows; ++row) (fold_of[row] == fold ? unseen : seen).push_back(row);
      const std::vector<Answer> own =
          answer(fit(seen), data_, examples_.features, unseen,
                 flags_.settings.probability && separates_classes(type()));
      for (size_t r = 0; r < unseen.size(); ++r) answers[unseen[r]].value = own[r].value;
    }
    const Scores scores = score(answers, data_.labels);
    console_.print(is_regression(type())
                       ? fmt::format("Cross Validation Mean squared error = {:g}\n"
                                     "Cross Validation Squared correlation coefficient = {:g}\n",
                                     scores.mean_squared_error, scores.squared_correlation)
                       : fmt::format("Cross Validation Accuracy = {:g}%\n", scores.percent));
  }

 private:
  SvmType type() const { return flags_.settings.type; }

  // Once, however many folds and pairs give cause.
  void note(const Text& text) {
    if (noted_.insert(text.in(Language::en)).second)
      console_.notes.emplace_back(NoteCode::training, text);
  }

  double weight_of(double label) const {
    return type() == SvmType::c_svc && flags_.weights.contains(label) ? flags_.weights.at(label)
                                                                      : 1;
  }

  void weigh_classes() {
    for (const auto& [label, weight] : flags_.weights) {
      if (std::ranges::count(data_.labels, label) > 0) continue;
      note(tr("-w names the label {0}, which no row has", format_number(label)));
    }
    for (const double label : data_.labels) {
      examples_.weights.push_back(static_cast<float>(weight_of(label)));
    }
  }

  // Each row's fold. Classes are dealt out one after another, so every fold has its share of each.
  std::vector<size_t> deal(size_t folds) const {
    Rows order = all_rows(data_.labels.size());
    Random(flags_.settings.seed, Stream::holdout).shuffle(std::span(order));
    if (separates_classes(type())) {
      std::ranges::stable_sort(order, {}, [&](Row row) { return data_.labels[row]; });
    }
    std::vector<size_t> fold_of(order.size());
    for (size_t n = 0; n < order.size(); ++n) fold_of[order[n]] = n % folds;
    return fold_of;
  }

  Predictor fit(const Rows& rows) {
    Predictor model;
    SvmTraining training{examples_, rows, flags_.settings};
    if (separates_classes(type())) {
      // A fold may lack a class, so they are numbered for these rows alone.
      model.labels = labels_among(data_, rows);
      std::map<double, size_t> side_of;
      for (size_t side = 0; side < model.labels.size(); ++side) {
        side_of[model.labels[side]] = side;
        training.classes.push_back(side);
      }
      examples_.classes = model.labels.size();
      for (const Row row : rows)
        examples_.targets[row] = static_cast<double>(side_of[data_.labels[row]]);
    }
    if (!flags_.quiet) training.listener = console_.progress_listener();
    SvmFit fitted;
    if (model.labels.size() == 1) {
      note(tr("the training rows have only one class, which will be every prediction"));
    } else {
      fitted = train_svm(training);
    }
    report(fitted, model.labels);
    model.svm = fitted.model;
    return model;
  }

  void report(const SvmFit& fitted, const std::vector<double>& labels) {
    const std::vector<ClassPair> pairs = one_vs_one_pairs(labels.size());
    std::string text;
    for (size_t d = 0; d < fitted.solutions.size(); ++d) {
      const Solution& solution = fitted.solutions[d];
      std::optional<double> weight = pairs.empty() ? 1 : weight_of(labels[pairs[d].first]);
      if (!pairs.empty() && weight != weight_of(labels[pairs[d].second])) weight.reset();
      text += format_solution(solution, type(), weight);
      if (solution.status == SolverStatus::converged) continue;
      note(type() == SvmType::nu_svc && solution.status == SolverStatus::stalled
               ? tr("the solver found no clear margin between the classes; raise -n")
               : tr("the solver stopped short of the tolerance ({0}). Scale the data with "
                    "svm-scale, "
                    "lower -c or raise -e",
                    name_of(solution.status)));
    }
    if (separates_classes(type())) text += fmt::format("Total nSV = {}\n", fitted.support.size());
    if (!flags_.quiet) console_.print(text);
  }

  TrainFlags flags_;
  Console& console_;
  Data data_;  // its features have moved to the examples
  std::vector<uint32_t> indices_;
  Examples examples_;
  std::set<std::string> noted_;
};

void run_svm_train(Flags& flags, Console& console) {
  const TrainFlags given = read_train_flags(flags);
  if (given.folds > 0) return Training(given, console).cross_validate();
  require_output(given.model, {given.data});
  Training(given, console).write_model();
}

}  // namespace

Tool train_tool() {
  return {"svm-train", tr("Train an SVM, with LIBSVM's arguments"), train_usage(), run_svm_train};
}

}  // namespace workings::cli::libsvm
