#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/random.h"

namespace workings {

// A hash map from short texts to codes, with open addressing. It is asked once for each cell of a
// file, and takes a fraction of the time of std::unordered_map.
class Dictionary {
 public:
  std::optional<uint32_t> find(std::string_view text) const {
    const Slot& slot = slots_[slot_of(text)];
    return slot.key == vacant ? std::nullopt : std::optional(slot.code);
  }

  // Returns `code`, or the text's earlier code if it has one.
  uint32_t add(std::string_view text, uint32_t code) {
    Slot& slot = slots_[slot_of(text)];
    if (slot.key != vacant) return slot.code;
    slot = {key_of(text), code, static_cast<uint32_t>(long_texts_.size())};
    if (text.size() > max_short) long_texts_.emplace_back(text);
    if (2 * ++count_ > slots_.size()) grow();
    return code;
  }

 private:
  static constexpr size_t max_short = 7;
  static constexpr uint64_t vacant = 0;

  struct Slot {
    uint64_t key = vacant;
    uint32_t code = 0;
    uint32_t long_text = 0;
  };

  // A short text is its own key, with its length in the top byte, so that finding it compares no
  // strings. A long text's key is a hash, with the top bit set.
  static uint64_t key_of(std::string_view text) {
    const auto word_at = [&]<class Word>(size_t at, Word word) {
      std::memcpy(&word, text.data() + at, sizeof word);
      return uint64_t{word};
    };
    const size_t size = text.size();
    if (size > max_short) {
      uint64_t hash = size;
      for (size_t at = 0; at + 8 < size; at += 8) hash = mix_bits(hash + word_at(at, uint64_t{}));
      return mix_bits(hash + word_at(size - 8, uint64_t{})) | uint64_t{1} << 63;
    }
    const uint64_t length = uint64_t{size + 1} << 56;
    if (size >= 4)
      return length | word_at(0, uint32_t{}) | word_at(size - 4, uint32_t{}) << 8 * (size - 4);
    if (size == 0) return length;
    return length | word_at(0, uint8_t{}) | word_at(size / 2, uint8_t{}) << 8 |
           word_at(size - 1, uint8_t{}) << 16;
  }

  // The first slot that `is_match` accepts, or else the vacant one that the key would take.
  size_t probe(uint64_t key, const auto& is_match) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = mix_bits(key) & mask;
    while (!is_match(slots_[slot]) && slots_[slot].key != vacant) slot = (slot + 1) & mask;
    return slot;
  }

  size_t slot_of(std::string_view text) const {
    const uint64_t key = key_of(text);
    return probe(key, [&](const Slot& slot) {
      return slot.key == key && (text.size() <= max_short || long_texts_[slot.long_text] == text);
    });
  }

  void grow() {
    for (const Slot& own : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (own.key != vacant) slots_[probe(own.key, [](const Slot&) { return false; })] = own;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(2);
  std::vector<std::string> long_texts_;
  size_t count_ = 0;
};

}  // namespace workings
