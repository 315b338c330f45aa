#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "base/communicator.h"
#include "base/matrix.h"
#include "base/names.h"
#include "base/number_view.h"

// What a model learns from: the meeting point of src/features and src/models.
namespace workings {

enum class Task { classification, regression, clustering };
constexpr auto names_of(Task) { return name_list("classification", "regression", "clustering"); }

// How a regression model's output relates to its prediction: it is the prediction, or its
// logarithm.
enum class Link { identity, log };
constexpr auto names_of(Link) { return name_list("identity", "log"); }

// An image in a row of features: line by line, with the channels last.
struct ImageShape {
  size_t height = 0;
  size_t width = 0;
  size_t channels = 1;

  size_t size() const { return height * width * channels; }
  bool operator==(const ImageShape&) const = default;
};

// Images stay bytes until a batch needs them: feature c is (byte - centres[c]) * factors[c].
struct ByteFeatures {
  std::shared_ptr<const std::vector<uint8_t>> bytes;
  Buffer centres;
  Buffer factors;

  size_t rows() const { return bytes->size() / cols(); }
  size_t cols() const { return factors.size(); }
};

// Compressed sparse rows (CSR): row r has the entries from starts[r] up to starts[r + 1], by rising
// index.
template <class Value>
struct SparseRows {
  std::vector<size_t> starts{0};
  std::vector<uint32_t> indices;
  std::vector<Value> values;
  size_t width = 0;

  size_t rows() const { return starts.size() - 1; }
  size_t cols() const { return width; }
  Range entries(size_t row) const { return {starts[row], starts[row + 1]}; }
};

// Features for trees, which only compare values: a number as it was read, a category as its level's
// index, and NaN for a missing value.
struct RawFeatures {
  static constexpr size_t max_levels = 255;

  std::vector<size_t> levels;  // of each column; 0 for numbers
  std::vector<double> values;  // row by row

  size_t rows() const { return values.size() / cols(); }
  size_t cols() const { return levels.size(); }
  const double* row(size_t r) const { return values.data() + r * cols(); }
};

// The same for a program's own array of numbers, which trees read in place. The array must outlive
// this.
struct BorrowedFeatures {
  std::variant<const float*, const double*> values;  // row by row
  size_t height = 0;
  size_t width = 0;

  size_t rows() const { return height; }
  size_t cols() const { return width; }
};

// The same for a program's own columns, such as those of a data frame, which must outlive this.
// Only the features that need encoding are stored here.
struct ColumnFeatures {
  std::vector<size_t> levels;
  std::vector<NumberView> columns;
  std::vector<std::shared_ptr<const void>> storage;

  size_t rows() const { return columns[0].size(); }
  size_t cols() const { return columns.size(); }
};

using Features = std::variant<Matrix, ByteFeatures, SparseRows<float>, RawFeatures,
                              BorrowedFeatures, ColumnFeatures>;

inline bool is_raw(const Features& features) {
  return std::holds_alternative<RawFeatures>(features) ||
         std::holds_alternative<BorrowedFeatures>(features) ||
         std::holds_alternative<ColumnFeatures>(features);
}

inline size_t row_count(const Features& features) {
  return std::visit([](const auto& stored) { return stored.rows(); }, features);
}
inline size_t feature_count(const Features& features) {
  return std::visit([](const auto& stored) { return stored.cols(); }, features);
}

// One more column to predict from the same features, which a CART tree can learn with the first.
struct OtherOutput {
  size_t classes = 0;  // these are as in Examples
  std::vector<double> targets;
};

struct Examples {
  Features features;
  Task task = Task::classification;
  size_t classes = 0;           // 0 for regression
  std::vector<double> targets;  // a class's index, or a scaled value
  std::vector<float> weights;   // empty, or one per row, with a mean of 1 over the training rows
  double mean_weight = 1;       // before they were normalized
  // Every rank has all the targets and weights, but only its shard's features.
  const Communicator* communicator = &Communicator::self;

  // For each row, the first row of its group, which stays on one side of every split. A group is a
  // value of --group, or else a row with its duplicates. Empty if each row stands alone.
  Rows groups;
  // Each row's time, if every split must hold out rows that are later than those it trains on.
  std::vector<double> times;
  // What the target's trend adds to the model's output for each row, if it has a trend.
  std::vector<double> offsets;
  std::vector<OtherOutput> other_outputs;

  // The weight as the user gave it: 2 counts like a row written twice.
  double weight(Row row) const { return weights.empty() ? 1 : weights[row] * mean_weight; }
};

}  // namespace workings
