#pragma once

#include <memory>

#include "features/encode.h"
#include "models/model.h"
#include "pipeline/options.h"

namespace workings {

// How a model came to be: enough to run its training again, and to know if that worked.
struct TrainingRecord {
  OptionValues options;  // with defaults filled in, which later versions may change
  size_t rows = 0;       // that the weights were fitted to
  size_t step = 0;       // that the weights came from
  std::string data_hash;
  std::string weights_hash;
  std::string start_hash;  // of the --from model, if any
  std::string engine;
  std::string source_hash;  // of the data file's path, if the model was named after that file
};

// A model with all that it needs to take a raw file.
struct Pipeline {
  ModelKind kind = ModelKind::mlp;
  Schema schema;
  std::shared_ptr<const Model> model;
  std::optional<TrainingRecord> training;

  bool has_own_schema() const { return !schema.target.name.empty(); }
};

// With regression values in the target's own units. `table` is for the places in errors; if
// it is shared, each rank predicts its own rows and gets them all.
Predictions predict_rows(const Pipeline& pipeline, const Table& table, const Features& features,
                         const Rows& rows, Device device = Device::cpu);

Predictions predict_table(const Pipeline& pipeline, const Table& table,
                          const std::optional<std::string>& target, Notes& notes);

// The same in constant memory, a block of rows at a time.
void predict_blocks(const Pipeline& pipeline, TableReader& reader,
                    const std::optional<std::string>& target, Device device, Notes& notes,
                    FunctionRef<void(const Predictions&)> use);

// A prediction as it is printed: the label, or the value.
std::string spell_prediction(const Target& target, double value);

}  // namespace workings
