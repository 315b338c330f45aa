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

using Hand = std::vector<double>;

// The places in a lesson where numbers are drawn. Each is a slot, unless its name stands for lists
// of numbers: then all its places are one slot, and are dealt one list, shuffled.
class Slots {
 public:
  explicit Slots(const LessonFile& exercise) : lesson_(exercise.document) {
    const auto draw = exercise.reader().find("draw");
    for (const char* key : {"draw", "limits"}) lesson_.erase(key);
    if (!draw) return;
    std::map<std::string, Seat> dealt;
    fill([&](const std::string& name) {
      const JsonReader list = (*draw)[name];
      if (list.items().empty()) throw list.fault(tr("there is nothing to draw from"));
      const bool is_dealt = list.items()[0].is_list();
      Seat seat{hands_.size()};
      if (is_dealt) {
        const auto [known, is_new] = dealt.emplace(name, seat);
        if (!is_new) seat = {known->second.slot, ++known->second.position};
      }
      if (seat.slot == hands_.size()) hands_.push_back(read_hands(list, is_dealt));
      for (const Hand& hand : hands_[seat.slot]) {
        if (seat.position >= hand.size())
          throw list.fault(tr("each list needs a number for every {0}", "$" + name));
      }
      seats_.push_back(seat);
      return 0.0;
    });
  }

  size_t size() const { return hands_.size(); }
  Hand draw(size_t slot, Random& random) const {
    Hand hand = hands_[slot][random.below(hands_[slot].size())];
    random.shuffle(std::span(hand));
    return hand;
  }

  Json filled(const std::vector<Hand>& drawn) const {
    if (drawn.empty()) return lesson_;
    auto next = seats_.begin();
    return fill([&](const std::string&) {
      const auto [slot, position] = *next++;
      return drawn[slot][position];
    });
  }

 private:
  using Source = FunctionRef<double(const std::string& name)>;
  struct Seat {
    size_t slot = 0;
    size_t position = 0;
  };

  static std::vector<Hand> read_hands(const JsonReader& list, bool is_dealt) {
    std::vector<Hand> hands;
    for (const JsonReader& item : list.items())
      hands.push_back(is_dealt ? item.numbers() : Hand{item.number()});
    return hands;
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
      if (field.starts_with('$')) field = spell(source(field.substr(1)));
    }
    const std::string text = join(fields, ",");
    if (text != node.get<std::string>())
      node = as_number && fields.size() == 1 ? Json::parse(text) : Json(text);
  }

  Json lesson_;
  std::vector<std::vector<Hand>> hands_;  // that each slot draws from
  std::vector<Seat> seats_;               // of each place
};

Limits read_limits(const JsonReader& exercise) {
  Limits limits;
  if (const auto own = exercise.find("limits")) {
    own->allow_only({"decimals", "largest"});
    if (const auto decimals = own->find("decimals")) limits.decimals = read_decimals(*decimals);
    if (const auto largest = own->find("largest")) limits.largest = largest->number();
  }
  return limits;
}

// Prose may give answers away, and marking has no use for it.
void strip_prose(Json& part) {
  for (const char* key : {"title", "summary", "conclusion", "caption", "steps"}) part.erase(key);
  if (!part.contains("parts")) return;
  for (Json& inner : part["parts"]) strip_prose(inner);
}

}  // namespace

// Few sheets drawn whole would have no flaw. So one number is drawn again at a time, and kept
// unless that adds a flaw.
Problem draw_problem(const LessonFile& exercise, uint64_t seed) {
  require_known_version(exercise.reader());
  const Slots slots(exercise);
  const Limits limits = read_limits(exercise.reader());
  Random random(seed, Stream::exercise);
  std::vector<Hand> kept(slots.size());
  size_t fewest = SIZE_MAX;
  size_t idle = SIZE_MAX;
  size_t failures = 0;
  for (size_t tries = 1; tries <= most_tries; ++tries) {
    std::vector<Hand> values = kept;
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
      // Some numbers cannot be computed with; if none can, the fault is the file's.
      if (++failures == tries && (slots.size() == 0 || failures == most_failures_at_first)) throw;
    }
  }
  throw exercise.reader().fault(
      tr("no draw gives a sheet fit for hand work: within \"limits\", with no tie, no repeated "
         "line, few equal answers, and each power of e in \"exp_table\". Widen those, or give "
         "\"draw\" more numbers"));
}

std::string enclosure_for(const Assignment& assignment, const Json& lesson) {
  Json problem = lesson;
  strip_prose(problem);
  problem["title"] = "";
  const Json enclosure{{"format_version", lesson_format_version},
                       {"exercise", assignment.exercise},
                       {"student", assignment.student},
                       {"seed", assignment.seed},
                       {"problem", problem}};
  return enclosure.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Enclosed read_enclosure(const std::string& enclosure, const std::string& file) {
  const Json document = parse_json(enclosure, file);
  const JsonReader reader(document, file);
  require_known_version(reader);
  Enclosed enclosed;
  enclosed.assignment = {reader["exercise"].text(), reader["student"].text(),
                         reader["seed"].count()};
  enclosed.solved = work_out(reader["problem"]);
  return enclosed;
}

}  // namespace workings
