#include "course/exercise.h"

#include <map>

#include "base/random.h"
#include "base/strings.h"
#include "course/fairness.h"
#include "course/parts.h"

namespace workings {
namespace {

constexpr size_t most_tries = 40'000;
constexpr size_t most_failures_at_first = 200;
constexpr size_t tries_per_slot = 10;  // with no progress, before starting afresh

// The numbers that are drawn for one slot.
using SlotValues = std::vector<double>;

// A slot is what is drawn independently. Usually each $name in the lesson is a slot of its own. If
// a name stands for lists of numbers, all its occurrences are one slot: one list is drawn, shuffled
// and spread over them.
class Slots {
 public:
  explicit Slots(const LessonFile& exercise) : lesson_(exercise.document) {
    const auto draw = exercise.reader().find("draw");
    for (const char* key : {"draw", "limits"}) lesson_.erase(key);
    if (!draw) return;
    std::map<std::string, Placeholder> shared;
    fill([&](const std::string& name) {
      const JsonReader list = (*draw)[name];
      if (list.items().empty()) throw list.fault(tr("there is nothing to draw from"));
      const bool is_shared = list.items()[0].is_list();
      Placeholder placeholder{choices_.size()};
      if (is_shared) {
        const auto [known, is_new] = shared.emplace(name, placeholder);
        if (!is_new) placeholder = {known->second.slot, ++known->second.position};
      }
      if (placeholder.slot == choices_.size()) choices_.push_back(read_choices(list, is_shared));
      for (const SlotValues& values : choices_[placeholder.slot]) {
        if (placeholder.position >= values.size())
          throw list.fault(tr("each list needs a number for every {0}", "$" + name));
      }
      placeholders_.push_back(placeholder);
      return 0.0;
    });
  }

  size_t size() const { return choices_.size(); }
  SlotValues draw(size_t slot, Random& random) const {
    SlotValues values = choices_[slot][random.below(choices_[slot].size())];
    random.shuffle(std::span(values));
    return values;
  }

  Json filled(const std::vector<SlotValues>& drawn) const {
    if (drawn.empty()) return lesson_;
    auto next = placeholders_.begin();
    return fill([&](const std::string&) {
      const auto [slot, position] = *next++;
      return drawn[slot][position];
    });
  }

 private:
  using Source = FunctionRef<double(const std::string& name)>;
  struct Placeholder {
    size_t slot = 0;
    size_t position = 0;
  };

  static std::vector<SlotValues> read_choices(const JsonReader& list, bool is_shared) {
    std::vector<SlotValues> choices;
    for (const JsonReader& item : list.items())
      choices.push_back(is_shared ? item.numbers() : SlotValues{item.number()});
    return choices;
  }

  Json fill(Source source) const {
    Json lesson = lesson_;
    for (const char* key : {"model", "memory", "lr", "seed"}) {
      if (lesson.contains(key)) fill(lesson[key], true, source);
    }
    for (const char* key : {"input", "label", "data"}) {
      if (lesson.contains(key)) fill(lesson[key], false, source);
    }
    return lesson;
  }

  static void fill(Json& node, bool as_number, Source source) {
    if (node.is_structured()) {
      for (Json& child : node) fill(child, as_number, source);
    }
    if (!node.is_string()) return;
    std::vector<std::string> fields = split(node.get<std::string>(), ',');
    for (std::string& field : fields) {
      if (field.starts_with('$')) field = format_number(source(field.substr(1)));
    }
    const std::string text = join(fields, ",");
    if (text != node.get<std::string>())
      node = as_number && fields.size() == 1 ? Json::parse(text) : Json(text);
  }

  Json lesson_;
  std::vector<std::vector<SlotValues>> choices_;  // that each slot draws from
  std::vector<Placeholder> placeholders_;         // one for each $name, in order
};

ExerciseLimits read_limits(const JsonReader& exercise) {
  ExerciseLimits limits;
  if (const auto own = exercise.find("limits")) {
    own->allow_only({"decimals", "largest", "reveals"});
    if (const auto reveals = own->find("reveals")) limits.reveals = reveals->texts();
    if (const auto decimals = own->find("decimals")) limits.decimals = read_decimals(*decimals);
    if (const auto largest = own->find("largest")) limits.largest = largest->number();
  }
  return limits;
}

// Prose may give answers away. Marking needs only the titles of the steps.
void strip_prose(Json& part) {
  for (const char* key : {"summary", "conclusion", "caption", "try", "terms"}) part.erase(key);
  if (part.contains("steps")) {
    for (Json& step : part["steps"]) step["caption"] = "";
  }
  for (const char* key : {"opening", "parts"}) {
    if (!part.contains(key)) continue;
    for (Json& inner : part[key]) strip_prose(inner);
  }
}

}  // namespace

// Rejection sampling would rarely find a sheet without flaws, so this is hill climbing with random
// restarts: one slot is drawn again at a time, and kept unless that adds a flaw.
Problem draw_problem(const LessonFile& exercise, uint64_t seed) {
  require_known_version(exercise.reader());
  const Slots slots(exercise);
  const ExerciseLimits limits = read_limits(exercise.reader());
  Random random(seed, Stream::exercise);
  std::vector<SlotValues> kept(slots.size());
  size_t fewest = SIZE_MAX;
  size_t idle = SIZE_MAX;
  size_t failures = 0;
  for (size_t tries = 1; tries <= most_tries; ++tries) {
    std::vector<SlotValues> values = kept;
    if (idle > tries_per_slot * slots.size() || fewest == SIZE_MAX) {
      for (size_t slot = 0; slot < slots.size(); ++slot) values[slot] = slots.draw(slot, random);
      fewest = SIZE_MAX;
    } else {
      const size_t slot = random.below(slots.size());
      values[slot] = slots.draw(slot, random);
      ++idle;
      if (values == kept) continue;
    }
    try {
      Problem problem{slots.filled(values)};
      problem.solved = work_out({problem.lesson, exercise.name});
      const size_t flaws = slots.size() == 0 ? 0 : count_flaws(problem.solved, limits);
      if (flaws == 0) return problem;
      if (flaws < fewest) idle = 0;
      if (flaws <= fewest) std::tie(kept, fewest) = std::tie(values, flaws);
    } catch (const Error&) {
      // Some numbers cannot be computed with; if none can, the file is to blame.
      if (++failures == tries && (slots.size() == 0 || failures == most_failures_at_first)) throw;
    }
  }
  throw exercise.reader().fault(
      tr("no draw gives a sheet fit for hand work: within \"limits\", with no tie, no repeated "
         "line, few equal answers, and each power of e in \"exp_table\". Widen those, or give "
         "\"draw\" more numbers"));
}

std::string exercise_metadata(const Assignment& assignment, const Json& lesson) {
  Json problem = lesson;
  strip_prose(problem);
  const Json metadata{{"format_version", lesson_format_version},
                      {"exercise", assignment.exercise},
                      {"student", assignment.student},
                      {"seed", assignment.seed},
                      {"problem", problem}};
  return metadata.dump(-1, ' ', true, Json::error_handler_t::replace);
}

SolvedAssignment read_exercise_metadata(const JsonReader& metadata) {
  require_known_version(metadata);
  SolvedAssignment assigned;
  assigned.assignment = {metadata["exercise"].text(), metadata["student"].text(),
                         metadata["seed"].count()};
  assigned.solved = work_out(metadata["problem"]);
  return assigned;
}

}  // namespace workings
