#pragma once

#include "console.h"
#include "workflow/summary.h"

// Results as text for the terminal.
namespace workings::cli {

std::string facts_text(const Facts& facts, const Console& console);
// The confusion matrix, the spread of the residuals, or the clusters' sizes.
std::string errors_text(const Metrics& metrics, const Target& target, const Console& console);

// An ensemble's members and an empty line, or nothing for any other model.
std::string members_text(const Pipeline& pipeline, const Console& console);

}  // namespace workings::cli
