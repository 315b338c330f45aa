#pragma once

#include "base/json.h"
#include "families/options.h"
#include "sheet/worksheet.h"

// The two kinds of part that a lesson is made of. `data` is the part's table if it has one, and
// otherwise the lesson's.
namespace workings {

// The keys of a computation.
inline constexpr auto computation_keys = name_list(
    "model", "input", "label", "lr", "l1", "l2", "optimizer", "memory", "data", "options", "step",
    "answer", "gammas", "round_prediction", "pytorch", "until", "pretrain", "seed", "round",
    "exp_table", "give", "omit", "steps", "shapley", "loss_after", "sliding", "bypass", "folds",
    "scores", "threshold", "symbols", "words", "only_attention");

Worksheet computed_part(const JsonReader& part, const std::optional<JsonReader>& data);
Worksheet figure_part(const JsonReader& part, const std::optional<JsonReader>& data);

GridRef require_grid(const Worksheet& sheet, const std::string& id, const JsonReader& place);
// The cell that a node names by its "grid", "row" and "column".
CellId require_cell(const Worksheet& sheet, const JsonReader& node);
int read_decimals(const JsonReader& node);
// A step's or a figure's `formulas`.
std::vector<Equation> read_formulas(const JsonReader& list);
OptionValues read_option_values(const JsonReader& options);

}  // namespace workings
