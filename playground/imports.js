// The functions that module.cpp imports. web/playground/worker.js supplies `onProgress`.
addToLibrary({
  report_progress: (fraction) => Module["onProgress"](fraction),
});
