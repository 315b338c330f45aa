#pragma once

#include "workflow/selection/folds.h"

namespace workings {

// Every combination of lists such as "C=1,10,100". With no lists there is one, and it is empty.
// Throws UsageError unless each is valid beside the `common` options.
std::vector<OptionValues> search_grid(const std::vector<std::string>& lists,
                                      const OptionValues& common, bool has_start);

// Best first; of equals, the earlier. One that fails is left out with a note, unless all do.
std::vector<Candidate> search(const Folds& folds, const std::vector<OptionValues>& grid,
                              const OptionValues& common, const Pipeline* start,
                              const ProgressListener& listener, Notes& notes);

}  // namespace workings
