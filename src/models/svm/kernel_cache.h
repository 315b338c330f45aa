#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "base/matrix.h"

namespace workings {

// The memory of a kernel cache. Successive solvers reuse it, because faulting in new pages is slow.
class CacheMemory {
 public:
  explicit CacheMemory(size_t max_bytes = 0) : max_bytes_(max_bytes) {}

  // Returns room for up to `rows` rows within the limit, but always for at least two. The pages are
  // not touched, so only those that get used take physical memory.
  std::span<std::byte> take(size_t rows, size_t row_bytes) {
    const size_t bytes = std::max<size_t>(2, std::min(rows, max_bytes_ / row_bytes)) * row_bytes;
    if (bytes > size_) {
      memory_.reset();
      require_memory(static_cast<double>(bytes));
      memory_.reset(static_cast<std::byte*>(::operator new(bytes, alignment)));
      size_ = bytes;
      used_bytes = small;
      // A small cache would leave most of a huge page unused, after waiting for it to be cleared.
      if (bytes > small) prefer_huge_pages(memory_.get(), bytes);
    }
    return {memory_.get(), bytes};
  }

  size_t used_bytes = small;  // so far, but counted as at least `small`

 private:
  static constexpr size_t small = size_t{8} << 20;
  static constexpr std::align_val_t alignment{cache_line};

  struct Free {
    void operator()(std::byte* memory) const { ::operator delete(memory, alignment); }
  };
  size_t max_bytes_;
  size_t size_ = 0;
  std::unique_ptr<std::byte, Free> memory_;
};

// A least-recently-used cache of rows of the kernel matrix.
//
// Most rows are needed only once or twice. If they are cheap, fresh memory for a row takes as long
// as computing it. So the cache then grows only for a row that it has evicted and needs again.
template <class Value>
class KernelCache {
 public:
  KernelCache(CacheMemory& memory, size_t rows, size_t length, bool are_rows_cheap = false)
      : memory_(memory), are_rows_cheap_(are_rows_cheap), length_(length), entries_(rows) {
    const std::span<std::byte> bytes = memory.take(rows, length * sizeof(Value));
    values_ = {reinterpret_cast<Value*>(bytes.data()), bytes.size() / sizeof(Value)};
  }

  size_t capacity() const { return values_.size() / length_; }
  bool has(size_t row) const { return entries_[row].values != nullptr; }

  // Returns the row's storage. The caller must fill it unless the row was already cached.
  Value* use(size_t row) {
    Entry& entry = entries_[row];
    if (entry.values != nullptr) {
      by_age_.splice(by_age_.end(), by_age_, entry.age);
      return entry.values;
    }
    const size_t count = by_age_.size();
    const size_t bytes = (count + 1) * length_ * sizeof(Value);
    if (count < capacity() && (!are_rows_cheap_ || entry.was_evicted || count < min_rows ||
                               bytes <= memory_.used_bytes)) {
      entry.values = &values_[count * length_];
      memory_.used_bytes = std::max(memory_.used_bytes, bytes);
    } else {
      entries_[by_age_.front()].was_evicted = true;
      std::swap(entry.values, entries_[by_age_.front()].values);
      by_age_.pop_front();
    }
    entry.age = by_age_.insert(by_age_.end(), row);
    return entry.values;
  }

  // For shrinking: keeps only these rows and columns, given in ascending order, and renumbers them
  // from 0.
  void keep(std::span<const size_t> kept, size_t length) {
    std::vector<std::pair<const Value*, size_t>> by_address;
    for (size_t row = 0; row < kept.size(); ++row) {
      if (has(kept[row])) by_address.emplace_back(entries_[kept[row]].values, row);
    }
    // In address order, compacting never overwrites a value that is still needed.
    std::ranges::sort(by_address);
    length_ = length;
    entries_.assign(kept.size(), {});
    by_age_.clear();
    for (const auto& [from, row] : by_address) {
      Value* to = use(row);
      for (size_t k = 0; k < kept.size(); ++k) to[k] = from[kept[k]];
      std::fill(to + kept.size(), to + length, Value{0});
    }
  }

 private:
  struct Entry {
    Value* values = nullptr;
    std::list<size_t>::iterator age;
    bool was_evicted = false;
  };
  // More than a batch of rows and the working set's other row.
  static constexpr size_t min_rows = 256;

  CacheMemory& memory_;
  bool are_rows_cheap_;
  std::span<Value> values_;
  size_t length_;
  std::vector<Entry> entries_;
  std::list<size_t> by_age_;
};

}  // namespace workings
