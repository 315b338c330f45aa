#pragma once

namespace workings {

// Which optional results a fit computes besides its model, since they take time or memory.
enum class Detail { none, figures, lists };

}  // namespace workings
