#pragma once

#include "data/table.h"

namespace workings {

struct Delimiter {
  char character = ',';
};

// What is left empty is worked out from the file.
struct ReadOptions {
  bool header = false;
  bool no_header = false;
  std::optional<Delimiter> delimiter;
  std::string encoding = "UTF-8";
  std::string labels;  // the labels file of IDX images

  // What a model or the other options expect. A first row that holds these names is a header.
  std::vector<std::string> known_names;
  // The categories that a model knows. Failing those names, a first row of these is data.
  std::vector<std::string> known_values;
  // Columns, by name or number, whose cells are categories even if they look like numbers.
  std::vector<std::string> categorical;
};

// Reads a delimited, LIBSVM or IDX file, gzipped or not. Its content tells which, not its name.
Table read_table(const std::string& path, const ReadOptions& options = {});

}  // namespace workings
