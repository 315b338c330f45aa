#include "support/trees.h"

#include <fmt/core.h>

#include <algorithm>

namespace workings::test {

std::string mixed_csv(const MixedTable& shape, Random& random) {
  std::string csv = "fine,coarse,category,noise,weight,y\n";
  for (size_t r = 0; r < shape.rows; ++r) {
    const double fine = random.normal();
    const size_t coarse = random.below(4);
    const size_t level = random.below(shape.levels);
    for (const std::string& cell :
         {fmt::format("{}", fine), std::to_string(coarse), fmt::format("c{}", level),
          fmt::format("{:.2f}", random.uniform())})
      csv += (random.uniform() < shape.missing ? "" : cell) + ",";
    const double y = fine + static_cast<double>(coarse % 2) +
                     2 * std::sin(5.0 * static_cast<double>(level)) + random.normal() / 2;
    const auto classes = static_cast<double>(shape.classes);
    const double label =
        r < shape.classes ? static_cast<double>(r) : std::floor(classes / (1 + std::exp(0.5 - y)));
    csv += fmt::format("{},{}\n", r == 0 ? 1 : static_cast<double>(random.below(7)) / 2,
                       shape.classes == 0 ? y : label);
  }
  return csv;
}

TrainResult train_on(const Table& table, OptionValues values, size_t classes) {
  values.insert({{"holdout", "0"}, {"target", "y"}, {"categorical", "category"}});
  if (!values.contains("weight")) values["drop"] = "weight";
  if (values["model"] != "kmeans") values["task"] = classes == 0 ? "regression" : "classification";
  Notes notes;
  return train({table, parse_options(values)}, notes);
}

}  // namespace workings::test
