// The entry points of the WebAssembly module, which web/playground/worker.js calls.
#include "playground/session.h"

// From imports.js. It returns whether to go on.
extern "C" bool report_progress(double fraction);

namespace {

workings::Reply latest_reply;

}  // namespace

extern "C" {

// The result and the reply's bytes are valid until the next request.
const char* answer(const char* request) {
  static workings::PlaygroundSession session([](const workings::Progress& progress) {
    if (!report_progress(progress.fraction)) throw workings::Interrupted();
  });
  static std::string json;
  latest_reply = {};
  latest_reply = session.answer(request);
  json = workings::compact_json(latest_reply.json);
  return json.c_str();
}

const char* reply_bytes() { return latest_reply.bytes.data(); }

size_t reply_size() { return latest_reply.bytes.size(); }
}
