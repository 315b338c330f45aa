#pragma once

#include "explain/source.h"
#include "pipeline/study/study.h"

// People mail reports, so a report holds no identifier, no free text and no left-out column.
namespace workings {

// The inputs whose cells must stay off the page.
std::vector<size_t> private_inputs(const Study& study, const Source& source);

// Those of the notes that cannot quote a cell of those `hidden` inputs, or of a left-out column.
std::vector<Text> shareable_notes(const Source& source, const std::vector<size_t>& hidden,
                                  const Notes& notes);

// Says which rows the page does hold. `listed` are the rows among the mistakes.
Text describe_held_rows(const Study& study, Rows listed, bool with_worksheets,
                        bool with_support_vectors);

}  // namespace workings
