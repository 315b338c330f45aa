#pragma once

#include "playground/table_session.h"
#include "playground/toy_view.h"

namespace workings {

// The engine behind the playground's page. It keeps one toy run and one table.
class PlaygroundSession {
 public:
  // The listener hears of a comparison's progress, and may interrupt it.
  explicit PlaygroundSession(ProgressListener listener) : listener_(std::move(listener)) {}

  // A request is JSON, with an "action". The reply has "notes", or else is only an "error".
  Reply answer(std::string_view request);

 private:
  Reply perform(const JsonReader& request, Notes& notes);
  Reply start(const JsonReader& request);

  ProgressListener listener_;
  std::optional<ToyRun> run_;
  std::optional<ToyView> view_;
  TableSession table_;
};

}  // namespace workings
