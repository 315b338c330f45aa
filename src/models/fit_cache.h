#pragma once

#include <map>
#include <memory>
#include <optional>
#include <typeindex>

namespace workings {

// What one fit prepared, for later fits on the same examples: a binning, or a solution to start
// from. One fit uses it at a time.
class FitCache {
 public:
  // Each type has one slot, which starts empty.
  template <class T>
  std::optional<T>& slot() {
    std::shared_ptr<void>& own = slots_[typeid(T)];
    if (!own) own = std::make_shared<std::optional<T>>();
    return *static_cast<std::optional<T>*>(own.get());
  }

  // A warm start makes a model's last digits depend on the fits before it.
  bool allows_warm_starts = true;

 private:
  std::map<std::type_index, std::shared_ptr<void>> slots_;
};

// The T that `cache` holds for these rows, which is made if there is none. Without a cache, it is
// made in `own`.
template <class T, class Key, class From>
T& prepared(FitCache* cache, std::optional<T>& own, const From& from, const Key& rows) {
  std::optional<T>& slot = cache != nullptr ? cache->slot<T>() : own;
  if (!slot || slot->rows != rows) slot.emplace(from, rows);
  return *slot;
}

}  // namespace workings
