#pragma once

#include <gtest/gtest.h>

#include "formats/model_file.h"
#include "support/files.h"
#include "workflow/reading.h"

namespace workings::test {

// NAME_expected.csv has a column for each model, with its last score for each of NAME_rows.csv.
inline void expect_archived_scores(const std::string& name, size_t models,
                                   const std::string& version = "v1") {
  const std::string folder = source_path("tests/formats/archive/" + version + "/");
  const Table expected = read_table(folder + name + "_expected.csv");
  ASSERT_EQ(expected.columns.size(), models);
  Notes notes;
  for (const Column& column : expected.columns) {
    for (const char* extension : {".safetensors", ".json"}) {
      const Pipeline pipeline = load_model(folder + column.name() + extension);
      const Table rows =
          read_table(folder + name + "_rows.csv", read_options_for(pipeline.schema, {}));
      const Matrix scores = predict_table(pipeline, rows, std::nullopt, notes).scores;
      for (size_t r = 0; r < rows.rows; ++r)
        EXPECT_NEAR(scores(r, scores.cols() - 1), column.number(r), 1e-5) << column.name();
    }
  }
}

}  // namespace workings::test
