// saved_row MODEL DATA prints the median seconds that the public library takes to predict one row
// of the file, given as text. The file has tabs between its fields, and no quoting.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <sstream>

#include "workings/workings.h"

namespace {

std::vector<std::string> fields_of(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream cells(line + '\t');
  for (std::string field; std::getline(cells, field, '\t');) fields.push_back(field);
  return fields;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  const auto model = workings::Model::load(arguments[1]);
  std::ifstream data(arguments[2]);
  std::string line;
  std::getline(data, line);
  std::map<std::string, size_t> positions;
  for (const std::string& name : fields_of(line)) positions.emplace(name, positions.size());
  std::vector<float> probabilities(model.classes().size());
  std::vector<std::chrono::duration<double>> times;
  while (std::getline(data, line) && times.size() < 1000) {
    const std::vector<std::string> fields = fields_of(line);
    std::vector<workings::Field> row;
    for (const std::string& name : model.inputs()) row.emplace_back(fields.at(positions.at(name)));
    const auto began = std::chrono::steady_clock::now();
    model.predict(row, probabilities);
    times.emplace_back(std::chrono::steady_clock::now() - began);
  }
  std::ranges::sort(times);
  fmt::print("{}\n", times.at(times.size() / 2).count());
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
