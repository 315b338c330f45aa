#pragma once

#include "base/communicator.h"
#include "base/text.h"

namespace workings::cli {

// From now on, Ctrl-C or SIGTERM ends the program at once, and leaves no half-written file.
void handle_interrupts();

// While one lives, the program first gets most of a second to stop at a point where it can keep
// something. A second Ctrl-C does not wait.
class Grace {
 public:
  Grace();
  ~Grace();
  Grace(const Grace&) = delete;
  Grace& operator=(const Grace&) = delete;
};

// Ends a command that was interrupted, and says what it kept.
struct Salvaged {
  Text message;
};

bool is_interrupted();
// Whether any of the ranks is. They then all are.
bool stop_together(const Communicator& communicator);
// The work has stopped, and saving it may take as long as it needs.
void allow_time_to_save();
// 130 or 143, as a shell would report the signal.
int interrupted_status();

}  // namespace workings::cli
