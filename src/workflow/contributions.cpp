#include "workflow/contributions.h"

#include "explain/contributions/waterfall.h"

namespace workings {

std::optional<Background> find_background(const Pipeline& pipeline, const Table& table,
                                          const ColumnMatch& match, Notes& notes) {
  if (pipeline.background || table.rows < 2) return pipeline.background;
  notes.emplace_back(NoteCode::output,
                     tr("the model holds no summary of its training data, so the {0} rows of {1} "
                        "are the background for its contributions",
                        table.rows, table.file));
  return summarize(pipeline.schema, table, match, all_rows(table.rows));
}

Background require_background(const Pipeline& pipeline, const Table& table,
                              const ColumnMatch& match, Notes& notes) {
  if (auto found = find_background(pipeline, table, match, notes)) return std::move(*found);
  throw error_at({table.file},
                 tr("the model holds no summary of its training data, so its contributions need "
                    "several rows to compare. Give more rows, or train it again"));
}

Worksheet reasons_sheet(const Pipeline& pipeline, const Background& background,
                        const Source& source, Row row, const std::vector<size_t>& hidden_inputs) {
  const Table alone = source.table.with_rows({row});
  Reasons reasons{pipeline, source, row, background};
  reasons.predictions = predict_matched(pipeline, alone, source.match);
  reasons.contributions = find_contributions({pipeline, background}, alone, source.match);
  reasons.hidden_inputs = hidden_inputs;
  const std::vector<InputColumn>& inputs = pipeline.schema.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].type() == ColumnType::text && std::ranges::count(hidden_inputs, i) == 0)
      reasons.words[i] =
          word_contributions(pipeline, alone, source.match, i, reasons.contributions.classes[0]);
  }
  return waterfall_sheet(reasons);
}

}  // namespace workings
