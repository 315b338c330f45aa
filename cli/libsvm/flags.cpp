#include "libsvm/flags.h"

#include <cmath>
#include <filesystem>

#include "base/files.h"
#include "base/strings.h"

namespace workings::cli::libsvm {

std::optional<std::string> Flags::next() {
  if (position_ == words_.size()) return std::nullopt;
  if (words_[position_] == "-" || !words_[position_].starts_with('-')) return std::nullopt;
  return flag_ = words_[position_++];
}

Error Flags::unknown() const {
  return Error(tr("there is no flag {0} (see --help)", quote(flag_)));
}

std::string Flags::text() {
  if (position_ == words_.size()) throw Error(tr("{0} needs a value", flag_));
  return words_[position_++];
}

double Flags::number() {
  const std::string word = text();
  const std::optional<double> value = parse_number(trimmed(word));
  if (value && std::isfinite(*value)) return *value;
  throw error_at({flag_}, tr("expected a finite number, but found {0}", quote(word)));
}

int Flags::integer(int least, int most) {
  const double value = number();
  if (value == std::floor(value) && value >= least && value <= most) return static_cast<int>(value);
  throw Error(tr("{0} takes whole numbers from {1} to {2}", flag_, least, most));
}

std::vector<std::string> Flags::files(size_t least, size_t most) const {
  std::vector<std::string> names(words_.begin() + static_cast<ptrdiff_t>(position_), words_.end());
  if (names.size() < least) throw Error(tr("a file's name is missing (see --help)"));
  if (names.size() > most) {
    throw Error(tr("{0} is one word too many; flags go before the files", quote(names[most])));
  }
  return names;
}

void require_output(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (!std::filesystem::equivalent(path, input, absent)) continue;
    throw Error(tr("{0} is an input, and would be overwritten", path));
  }
  require_writable(path);
}

}  // namespace workings::cli::libsvm
