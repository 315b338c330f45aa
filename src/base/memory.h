#pragma once

namespace workings {

// Throws unless this much more fits in the machine, or in its container. Linux would grant the
// memory anyway, and kill the process once it was used.
void require_memory(double bytes);

}  // namespace workings
