#pragma once

#include "pipeline/selection/folds.h"

namespace workings {

// "--C 10 --gamma 0.1"
std::string options_line(const OptionValues& values);

// Every combination of lists such as "C=1,10,100". With no lists there is one, and it is empty.
// Throws UsageError unless each is valid beside the `common` options.
std::vector<OptionValues> search_grid(const std::vector<std::string>& lists,
                                      const OptionValues& common, bool from_model);

struct Tried {
  OptionValues own;  // beyond the common options
  Trial trial;
};

// Best first; of equals, the earlier. One that fails is left out with a note, unless all do.
std::vector<Tried> search(const Folds& folds, const std::vector<OptionValues>& grid,
                          const OptionValues& common, const Pipeline* start,
                          const ProgressListener& listener, Notes& notes);

// Where both have an option, `own` wins.
OptionValues merged(OptionValues own, const OptionValues& common);

}  // namespace workings
