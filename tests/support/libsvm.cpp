#include "support/libsvm.h"

#include <fmt/core.h>

#include <sstream>

#include "base/strings.h"
#include "support/reference.h"

namespace workings::test {

std::string libsvm_rows(const LibsvmProblem& problem) {
  Random random = test_random(problem.seed);
  std::string text;
  for (size_t row = 0; row < problem.rows; ++row) {
    const size_t kind = random.below(std::max<size_t>(1, problem.classes));
    std::string entries;
    double sum = 0;
    for (size_t index = 1; index <= problem.features; ++index) {
      if (random.uniform() >= problem.density) continue;
      const double centre = std::sin(static_cast<double>(index * (kind + 1)) * 1.7);
      const double value = 0.6 * centre + 2 * problem.noise * random.normal();
      entries += fmt::format(" {}:{:.4f}", index, value);
      sum += centre * value;
    }
    double label = problem.classes == 2 ? (kind == 0 ? -1 : 1) : 7 - 3 * static_cast<double>(kind);
    if (problem.classes == 0) label = sum + problem.noise * random.normal();
    text += fmt::format("{:.5g}{}\n", label, entries);
  }
  return text;
}

std::vector<double> numbers_after(const std::string& mark, const std::string& text) {
  std::vector<double> numbers;
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
    at += mark.size();
    numbers.push_back(std::strtod(text.c_str() + at, nullptr));
  }
  return numbers;
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (const auto number = parse_number(word)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace workings::test
