// one_row TRAIN TEST KIND SEED fits that kind with textbook settings, and times the public
// library's prediction of single rows. The target must be the last column.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

#include "workings/workings.h"

int main(int count, char** arguments) try {
  if (count != 5) return 2;
  workings::Options options{{"model", arguments[3]}, {"seed", arguments[4]}};
  if (options["model"] == "mlp") options["preset"] = "textbook";
  const auto model = workings::Model::train(arguments[1], options);
  std::vector<double> row(model.inputs().size());
  std::vector<float> chances(model.classes().size());
  std::vector<std::chrono::duration<double>> times;
  double right = 0;
  std::ifstream test(arguments[2]);
  std::string line;
  for (std::getline(test, line); std::getline(test, line);) {
    std::istringstream cells(line);
    for (double& number : row) (cells >> number).ignore();
    std::string label;
    cells >> label;
    const auto began = std::chrono::steady_clock::now();
    const workings::Prediction prediction = model.predict(row, chances);
    times.emplace_back(std::chrono::steady_clock::now() - began);
    right += prediction.label == label ? 1 : 0;
  }
  std::ranges::sort(times);
  fmt::print(R"({{"fit_seconds": {}, "metrics": {{"accuracy": {}}}}})",
             times.at(times.size() / 2).count(), right / static_cast<double>(times.size()));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
