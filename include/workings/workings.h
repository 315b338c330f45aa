#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Workings inside a C++20 program. docs/cpp.md is its guide.
//
// A wrong option throws std::invalid_argument. Bad data, a bad model file and failed training throw
// std::runtime_error. The message names the cause.
namespace workings {
inline namespace v1 {

// Those of `workings train`, without the dashes. A flag's value is "true".
using Options = std::map<std::string, std::string>;

// A number, or text as it would stand in a file. NaN and "" are missing.
using Field = std::variant<double, std::string>;

struct Prediction {
  double value = 0;        // of a regression; else the label's place in Model::classes()
  std::string_view label;  // empty for a regression. It lasts as long as the model
};

// One line of the ranking that `compare` makes.
struct RankedModel {
  std::string kind;
  Options options;
  double score = 0;   // the cross-validated metric: by default the log loss, or R²
  double spread = 0;  // its standard deviation among the folds
};

enum class WorksheetFormat { json, html, text };

// A trained model with its preprocessing. It never changes, so threads may share it, and a copy is
// cheap.
class __attribute__((visibility("default"))) Model {
 public:
  // From a safetensors, JSON or LIBSVM file, or from its bytes.
  static Model load(const std::string& path);
  static Model from_bytes(std::string_view bytes);

  // On all the rows of a file, in any format that the command line reads.
  static Model train(const std::string& path, const Options& options = {});
  // On numbers, row after row, with a target for each row.
  static Model train(std::span<const double> rows, std::span<const double> targets,
                     const Options& options = {});

  // Cross-validates every kind of model that suits the file, and keeps their blend or the best.
  // It takes the options of `workings compare`.
  static Model compare(const std::string& path, const Options& options = {});

  // The extension picks the format: .safetensors, .json, .onnx or .libsvm.
  void save(const std::string& path) const;

  // In the order that `predict` takes them. Inputs with no names are "1", "2", …
  std::vector<std::string> inputs() const;
  // Sorted; empty for a regression.
  const std::vector<std::string>& classes() const;
  bool gives_probabilities() const;
  // What training assumed of the data; empty for a model that was loaded.
  const std::vector<std::string>& notes() const;
  // The code of each of those notes, such as "column_left_out".
  const std::vector<std::string>& note_codes() const;
  // The best first; empty unless the model came from `compare`.
  const std::vector<RankedModel>& ranking() const;

  // `probabilities` is empty, or has room for each class.
  Prediction predict(std::span<const double> row, std::span<float> probabilities = {}) const;
  Prediction predict(std::span<const Field> row, std::span<float> probabilities = {}) const;

  // For many rows of numbers, one after another, on all cores. `probabilities` likewise.
  std::vector<Prediction> predict_rows(std::span<const double> rows,
                                       std::span<float> probabilities = {}) const;
  // For each row of a file. Here and below, `options` say how to read it.
  std::vector<Prediction> predict_file(const std::string& path, const Options& options = {}) const;
  // The metrics of `workings eval`, such as "accuracy" or "r2".
  std::map<std::string, double> evaluate(const std::string& path,
                                         const Options& options = {}) const;

  // The worksheet of a prediction: for raw values, or for a file's row, counted from 1. Each of
  // these also takes the option "lang".
  std::string explain(std::span<const Field> row, WorksheetFormat format,
                      const Options& options = {}) const;
  std::string explain(const std::string& path, size_t row, WorksheetFormat format,
                      const Options& options = {}) const;
  // The worksheet of a step of the model's training on this file, counted from 1.
  std::string explain_step(const std::string& path, size_t step, WorksheetFormat format,
                           const Options& options = {}) const;

 private:
  struct State;
  explicit Model(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace v1
}  // namespace workings
