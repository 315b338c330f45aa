// The functions that module.cpp imports. web/playground/worker.js supplies `reportProgress`.
addToLibrary({
  report_progress: (fraction) => Module["reportProgress"](fraction),
});
