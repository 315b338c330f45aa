#include "interrupt.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "base/native/process.h"

namespace workings::cli {
namespace {

std::atomic<bool> has_grace = false;
std::atomic<int> signal_received = 0;
std::atomic<bool> is_outvoted = false;

void exit_at_once(int) {
  AtomicFile::abandon();
  std::_Exit(interrupted_status());
}

void on_interrupt(int signal) {
  constexpr std::chrono::milliseconds grace(800);
  if (signal_received.exchange(signal) != 0 || !has_grace) exit_at_once(signal);
  set_alarm(grace);
}

}  // namespace

void handle_interrupts() {
  std::signal(SIGALRM, exit_at_once);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past `ulimit -f` fails with its cause
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
}

Grace::Grace() { has_grace = true; }

Grace::~Grace() {
  has_grace = false;
  allow_time_to_save();
}

bool is_interrupted() { return signal_received != 0 || is_outvoted; }

bool stop_together(const Communicator& communicator) {
  return is_outvoted = communicator.any(is_interrupted());
}

void allow_time_to_save() { set_alarm({}); }
int interrupted_status() { return 128 + (signal_received != 0 ? signal_received.load() : SIGTERM); }

}  // namespace workings::cli
