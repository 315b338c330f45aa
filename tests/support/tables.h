#pragma once

#include <string>
#include <vector>

#include "files/read.h"
#include "pipeline/pipeline.h"
#include "support/files.h"
#include "workflow/reading.h"

namespace workings::test {

// The table that a file with this content gives. Its name ends in "/t".
inline Table table_of(std::string_view content, const ReadOptions& options = {}) {
  const TempFolder folder;
  return read_table(folder.write("t", content), options);
}

// Column by column, as "name=cell|cell|".
inline std::string cells_of(const Table& table) {
  std::string text;
  for (const Column& column : table.columns) {
    text += column.name() + '=';
    for (size_t row = 0; row < table.rows; ++row) text += column.text(row) + '|';
  }
  return text;
}

// The header, then row(0), row(1), …, each as a line.
template <class MakeRow>
std::string lines_of(const std::string& header, int rows, const MakeRow& row) {
  std::string text = header + '\n';
  for (int r = 0; r < rows; ++r) text += row(r) + '\n';
  return text;
}

inline Predictions predictions_of(const Pipeline& pipeline, const Table& table) {
  Notes notes;
  return predict_table(pipeline, table, std::nullopt, notes);
}

// In English, a line each.
inline std::string text_of(const Notes& notes) {
  std::string text;
  for (const Note& note : notes) text += note.text.in(Language::en) + '\n';
  return text;
}

}  // namespace workings::test
