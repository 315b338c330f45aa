#pragma once

#include <string>
#include <vector>

// Problems for LIBSVM's programs and ours, and the numbers in what they print.
namespace workings::test {

struct LibsvmProblem {
  size_t rows = 90;
  size_t features = 6;
  size_t classes = 2;  // 0 for regression
  double density = 1;
  double noise = 0.3;
  uint64_t seed = 0;
};

// The labels are -1 and 1, or some of 7, 4, 1, -2…
std::string libsvm_rows(const LibsvmProblem& problem);

// The number after each `mark`, such as "obj = ".
std::vector<double> numbers_after(const std::string& mark, const std::string& text);
// Every word that is a number.
std::vector<double> numbers_in(const std::string& text);

}  // namespace workings::test
