#pragma once

#include "families/table.h"
#include "models/shapley/query.h"

namespace workings {

// A trained model of any family. It takes encoded features, and knows nothing of files, column
// names or units. It never changes, so its copies share their weights.
class Model {
 public:
  Model() = default;  // holds nothing, and may only be assigned to
  template <TrainedModel Own>
  Model(std::shared_ptr<Own> model) : model_(std::shared_ptr<const Own>(std::move(model))) {}

  // Calls `visit` with the family's own model.
  template <class Visit>
  auto visit(const Visit& visit) const {
    return std::visit([&](const auto& own) { return visit(*own); }, model_);
  }
  // For a family's own files. `find` gives null for a model of another family, and `get` throws.
  template <class Own>
  const Own* find() const {
    const auto* own = std::get_if<std::shared_ptr<const Own>>(&model_);
    return own != nullptr ? own->get() : nullptr;
  }
  template <class Own>
  const Own& get() const {
    return *std::get<std::shared_ptr<const Own>>(model_);
  }

  size_t inputs() const;
  size_t outputs() const;  // the number of classes, or 1 for regression
  bool gives_probabilities() const;
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows,
                      Device device = Device::cpu) const;
  bool has_exact_shapley_values() const;
  ShapleyValues shapley_values(const ShapleyQuery& query) const;  // if it has them
  ScoreTraits score_traits() const;
  // Such as "4 → 128 relu → 3 softmax; 1027 parameters".
  Text describe() const;

 private:
  Families::AnyModel model_;
};

}  // namespace workings
