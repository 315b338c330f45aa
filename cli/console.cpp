#include "console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "interrupt.h"
#include "job.h"

namespace workings::cli {
namespace {

void to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string Console::line(const Text& text) const { return printable(say(text)) + '\n'; }

void Console::print(std::string_view bytes) {
  show_notes();
  clear_bar();
  if (output_is_taken) return to_stderr(std::string(bytes));
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) < bytes.size() ||
      std::fflush(stdout) != 0) {
    throw error_at({"stdout"}, tr("cannot write: {0}", std::strerror(errno)));
  }
}

void Console::print_json(Json object) {
  for (const auto& [code, text] : notes) {
    object["notes"].push_back(say(text));
    object["note_codes"].push_back(name_of(code));
  }
  print(readable_json(object));
}

void Console::print_error(const Text& message) {
  clear_bar();
  to_stderr("workings: " + line(message));
}

void Console::show_notes() {
  for (; !quiet && notes_shown_ < notes.size(); ++notes_shown_) {
    clear_bar();
    to_stderr(line(tr("note: {0}", notes[notes_shown_].text)));
  }
}

ProgressListener Console::progress_listener() {
  last_drawn_ = std::chrono::steady_clock::now();
  const bool draws = !quiet && isatty(STDERR_FILENO) != 0;
  return [this, draws](const Progress& progress) {
    if (stop_together(communicator())) throw Interrupted();
    show_notes();
    if (draws) draw_bar(progress);
  };
}

void Console::draw_bar(const Progress& progress) {
  constexpr size_t width = 20;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < std::chrono::milliseconds(100)) return;
  last_drawn_ = now;
  std::string bar;
  for (size_t i = 0; i < width; ++i) {
    bar += static_cast<double>(i) < progress.fraction * width ? "█" : "░";
  }
  const std::string of = progress.epochs ? fmt::format("/{}", *progress.epochs) : "";
  Text status = tr("epoch {0}, loss {1}", std::to_string(progress.epoch) + of,
                   fmt::format("{:.4g}", progress.loss));
  if (progress.epoch == 0) status = fmt::format("{:.0f}%", 100 * progress.fraction);
  if (progress.validation_loss) {
    status = tr("{0}, validation {1}", status, fmt::format("{:.4g}", *progress.validation_loss));
  }
  to_stderr("\r" + bar + " " + say(status) + "\x1b[K");
  bar_drawn_ = true;
}

void Console::clear_bar() {
  if (std::exchange(bar_drawn_, false)) to_stderr("\r\x1b[K");
}

}  // namespace workings::cli
