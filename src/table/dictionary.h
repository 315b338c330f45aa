#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"

namespace workings {

// A hash map from short texts to codes, with open addressing. It is asked once for each cell of a
// file, and takes a third of the time of std::unordered_map.
class Dictionary {
 public:
  std::optional<uint32_t> find(std::string_view text) const {
    const uint32_t entry = slots_[slot_of(text)];
    return entry == 0 ? std::nullopt : std::optional(entries_[entry - 1].code);
  }

  // Returns `code`, or the text's earlier code if it has one.
  uint32_t add(std::string_view text, uint32_t code) {
    if (const auto earlier = find(text)) return *earlier;
    entries_.push_back({std::string(text), code});
    const bool is_crowded = 4 * entries_.size() > slots_.size();
    if (is_crowded) slots_.assign(2 * slots_.size(), 0);
    for (size_t e = is_crowded ? 0 : entries_.size() - 1; e < entries_.size(); ++e)
      slots_[slot_of(entries_[e].text)] = static_cast<uint32_t>(e + 1);
    return code;
  }

 private:
  struct Entry {
    std::string text;
    uint32_t code;
  };

  static uint64_t hash_of(std::string_view text) {
    const auto word_at = [&]<class Word>(size_t at, Word word) {
      std::memcpy(&word, text.data() + at, sizeof word);
      return uint64_t{word};
    };
    const size_t size = text.size();
    uint64_t hash = size;
    if (size >= 8) {
      for (size_t at = 0; at + 8 < size; at += 8) hash = mix_bits(hash + word_at(at, uint64_t{}));
      hash += word_at(size - 8, uint64_t{});
    } else if (size >= 4) {
      hash += word_at(0, uint32_t{}) << 32 | word_at(size - 4, uint32_t{});
    } else if (size > 0) {
      hash += word_at(0, uint8_t{}) << 8 | word_at(size / 2, uint8_t{}) << 16 |
              word_at(size - 1, uint8_t{}) << 24;
    }
    return mix_bits(hash);
  }

  // The text's slot, or the empty one that it would take.
  size_t slot_of(std::string_view text) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = hash_of(text) & mask;
    while (slots_[slot] != 0 && entries_[slots_[slot] - 1].text != text) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(4);  // 1 + an entry's index, or 0
};

}  // namespace workings
