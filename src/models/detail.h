#pragma once

namespace workings {

// How much a fit reports beside its model, of the figures and lists that take time or memory.
enum class Detail { none, figures, lists };

}  // namespace workings
