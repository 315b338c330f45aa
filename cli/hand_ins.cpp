#include "hand_ins.h"

#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/strings.h"

namespace workings::cli {
namespace {

// Every file in it, at any depth, so that no student is passed over unseen. But not lock files,
// hidden files, earlier marks and marked sheets, or the printed sheet or page beside its answers.
std::set<std::string> handed_in_to(const std::string& folder) {
  namespace fs = std::filesystem;
  std::set<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& path = entry.path();
    const std::string name = path.filename();
    if (!fs::is_regular_file(path) || name.starts_with("~$") || name.starts_with('.') ||
        path.stem().extension() == ".marked")
      continue;
    if (extension_of(name) == ".xlsx" || extension_of(name) == ".json" ||
        !(holds_marks(path) || fs::exists(fs::path(path).replace_extension(".xlsx")) ||
          fs::exists(fs::path(path).replace_extension(".answers.json"))))
      paths.insert(path);
  }
  if (paths.empty())
    throw error_at({folder}, tr("this folder holds no .xlsx file and no saved answers"));
  return paths;
}

// A student who types their own name may leave out the id that the roster has before or after it.
const Student* entry_for(const std::vector<Student>& roster, const std::string& name) {
  const std::string typed = case_folded(name);
  std::vector<const Student*> partly;
  for (const Student& student : roster) {
    if (loosely_folded(student.name) == loosely_folded(name)) return &student;
    const std::string listed = case_folded(student.name);
    if (listed.starts_with(typed + ' ') || listed.ends_with(' ' + typed))
      partly.push_back(&student);
  }
  return partly.size() == 1 ? partly[0] : nullptr;
}

}  // namespace

bool holds_marks(const std::string& path) {
  return extension_of(path) == ".csv" && read_file(path).find("first_wrong") != std::string::npos;
}

std::vector<std::string> hand_ins_among(const std::vector<std::string>& names,
                                        const std::optional<std::string>& roster) {
  std::vector<std::string> paths;
  for (const std::string& name : names) {
    const auto own = std::filesystem::is_directory(name) ? handed_in_to(name) : std::set{name};
    paths.insert(paths.end(), own.begin(), own.end());
  }
  std::erase_if(paths, [&](const std::string& path) {
    std::error_code unreadable;
    return roster && paths.size() > 1 && std::filesystem::equivalent(path, *roster, unreadable);
  });
  return paths;
}

std::vector<size_t> newest_copies(const std::vector<MarkedWork>& works,
                                  const std::vector<std::string>& files, Notes& notes) {
  const auto time_of = [&](size_t w) {
    std::error_code gone;
    return std::filesystem::last_write_time(files[w], gone);
  };
  std::vector<size_t> kept;
  for (size_t w = 0; w < works.size(); ++w) {
    const Assignment& own = works[w].assigned.assignment;
    const auto copy = std::ranges::find_if(kept, [&](size_t k) {
      const Assignment& other = works[k].assigned.assignment;
      return !own.student.empty() && other.student == own.student && other.exercise == own.exercise;
    });
    if (copy == kept.end()) {
      kept.push_back(w);
      continue;
    }
    const size_t older = time_of(w) > time_of(*copy) ? std::exchange(*copy, w) : w;
    notes.emplace_back(NoteCode::output,
                       tr("{0} and {1} are both the sheet of {2}. The second is newer, so it is "
                          "the one that is summarized and returned",
                          files[older], files[*copy], quote(own.student)));
  }
  return kept;
}

std::vector<std::string> missing_students(const std::vector<Student>& roster,
                                          const std::vector<MarkedWork>& works, Notes& notes) {
  std::set<const Student*> found;
  for (const MarkedWork& work : works) {
    const std::string& name = work.assigned.assignment.student;
    const Student* entry = entry_for(roster, name);
    found.insert(entry);
    if (entry != nullptr) continue;
    notes.emplace_back(NoteCode::output, name.empty()
                                             ? tr("a sheet has no student's name")
                                             : tr("{0} is not on the roster", quote(name)));
  }
  std::vector<std::string> missing;
  for (const Student& student : roster) {
    if (!found.contains(&student)) missing.push_back(student.name);
  }
  return missing;
}

}  // namespace workings::cli
