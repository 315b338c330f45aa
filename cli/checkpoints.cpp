#include "checkpoints.h"

#include <filesystem>

#include "base/files.h"
#include "base/stopwatch.h"
#include "formats/checkpoint.h"
#include "interrupt.h"
#include "job.h"
#include "training.h"

namespace workings::cli {

namespace {

bool is_checkpoint(const std::string& bytes) try {
  read_checkpoint(bytes, "");
  return true;
} catch (const Error&) {
  return bytes.empty();
}

// Forgetting --resume must not cost the earlier run.
void set_earlier_run_aside(const Arguments& arguments, Notes& notes) {
  const std::string& path = arguments["checkpoint"];
  if (arguments.has("resume") || !std::filesystem::is_regular_file(path)) return;
  write_file(path + ".old", read_file(path));
  notes.emplace_back(
      NoteCode::output,
      tr("this run starts afresh, without --resume; the earlier checkpoint is now {0}",
         path + ".old"));
}

}  // namespace

std::vector<Parameter> checkpoint_parameters() {
  return {{"checkpoint", "FILE", tr("Save a network's run there as it goes, for --resume")},
          {"resume", "FILE", tr("Go on from this checkpoint, with its options")}};
}

std::optional<Checkpoint> load_checkpoint(Arguments& arguments) {
  if (!arguments.has("resume")) return std::nullopt;
  Checkpoint checkpoint = read_checkpoint(read_file(arguments["resume"]), arguments["resume"]);
  const TrainingRecord& record = *checkpoint.pipeline.training;
  const bool has_start = !record.start_hash.empty();
  // So that the first command can be typed again, with --resume added.
  const OptionValues asked = format_options(
      parse_options(merged(arguments.options, record.options), has_start), has_start);
  for (const auto& [name, value] : asked) {
    require_usage(
        record.options.contains(name) && record.options.at(name) == value,
        tr("--{0} differs from the run's own; --resume goes on with the same options", name));
  }
  OptionValues options = record.options;
  options.insert(arguments.options.extract("device"));
  arguments.options = options;
  return checkpoint;
}

void check_checkpoint_options(const Arguments& arguments, const TrainOptions& options) {
  for (const std::string name : {"checkpoint", "resume"}) {
    if (!arguments.has(name)) continue;
    require_usage(options.traits().is_gradient_trained,
                  tr("--model {0} does not take {1}", options.kind->name, "--" + name));
    forbid_together(options.refit, option_text(name), "--refit");
    forbid_together(options.needs_folds(), option_text(name),
                    options.calibrate ? "--calibrate" : "--threshold");
    for (const std::string other : {"cv", "search", "report"})
      forbid_together(arguments.has(other), option_text(name), option_text(other));
  }
  if (!arguments.has("checkpoint")) return;
  const std::string& path = arguments["checkpoint"];
  Arguments others = arguments;
  others.own.erase("resume");  // the one input that is meant to be replaced
  others.require_free(path, "--checkpoint");
  require_usage(
      !std::filesystem::is_regular_file(path) || is_checkpoint(read_file(path)),
      tr("{0} is no checkpoint, and would be overwritten; give --checkpoint another name", path));
  require_usage(std::filesystem::weakly_canonical(std::filesystem::absolute(path)) !=
                    std::filesystem::weakly_canonical(
                        std::filesystem::absolute(model_path(arguments, *options.kind))),
                tr("--checkpoint and -o need different names"));
}

void keep_checkpoints(const Arguments& arguments, TrainRequest& request, Notes& notes) {
  constexpr double min_seconds = 1;
  constexpr double work_per_saving = 50;  // so that saving takes 2% of the time
  request.is_checkpointed = arguments.has("checkpoint") || arguments.has("resume");
  if (!arguments.has("checkpoint") || !communicator().is_root()) return;
  set_earlier_run_aside(arguments, notes);
  const Stopwatch clock;
  const auto due = std::make_shared<double>(0);
  const auto began = std::make_shared<double>(0);
  request.checkpoint_is_due = [=] { return (*began = clock.seconds()) >= *due; };
  request.save_checkpoint = [=, path = arguments["checkpoint"]](const Checkpoint& checkpoint) {
    allow_time_to_save();
    write_file(path, write_checkpoint(checkpoint));
    *due = clock.seconds() + std::max(min_seconds, work_per_saving * (clock.seconds() - *began));
  };
}

}  // namespace workings::cli
