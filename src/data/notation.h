#pragma once

#include "data/table.h"

namespace workings {

// Settles how each column writes its numbers and dates: by its own cells or, failing that, by the
// other columns if they agree. Dates that are still unclear then take the `usual` order, if any.
void settle_notation(Table& table, std::optional<DateOrder> usual = std::nullopt,
                     std::span<const std::string> known_units = {});

}  // namespace workings
