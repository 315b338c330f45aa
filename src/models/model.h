#pragma once

#include <span>
#include <string>

#include "base/error.h"
#include "base/examples.h"

namespace workings {

// One row for each row asked about.
struct Predictions {
  Matrix scores;               // the raw decision values
  Matrix probabilities;        // a column per class; no columns if the model gives none
  std::vector<double> values;  // a class's index, or a scaled value
};

// A trained model. It sees encoded features, and knows nothing of files, names or units.
class Model {
 public:
  virtual ~Model() = default;

  virtual size_t inputs() const = 0;
  virtual size_t outputs() const = 0;  // classes, or 1 for regression
  virtual bool gives_probabilities() const = 0;
  virtual std::string weights_hash() const = 0;
  virtual Predictions predict(const Features& features, std::span<const Row> rows) const = 0;
  virtual Predictions predict_on_gpu(const Features&, std::span<const Row>) const {
    throw Error(tr("--device cuda takes only dense networks (mlp) and SVMs"));
  }
};

}  // namespace workings
