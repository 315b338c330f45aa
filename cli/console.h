#pragma once

#include <chrono>

#include "base/json.h"
#include "base/progress.h"
#include "features/target.h"

namespace workings::cli {

// Where a command's words go: results to standard output, notes and progress to standard error.
class Console {
 public:
  Language language = Language::en;
  bool json = false;
  bool quiet = false;
  bool output_is_taken = false;  // by -o /dev/stdout, so results go to standard error too
  Notes notes;

  std::string say(const Text& text) const { return text.in(language); }
  // As a line that is safe for a terminal.
  std::string line(const Text& text) const;

  // Exactly these bytes.
  void print(std::string_view bytes);
  // Adds the notes to the object.
  void print_json(Json object);
  void print_error(const Text& message);
  void show_notes();

  // Shows new notes, and on a terminal a bar.
  ProgressListener progress_listener();

 private:
  void draw_bar(const Progress& progress);
  void clear_bar();

  size_t notes_shown_ = 0;
  bool bar_drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_;
};

}  // namespace workings::cli
