#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace workings {

// A 64-bit fingerprint that tells damaged or different content apart; no defence against forgery.
// Model files store it, so its value must never change.
class Hash {
 public:
  Hash& add_bytes(std::span<const std::byte> bytes);
  template <class Contiguous>
  Hash& add(const Contiguous& values) {
    static_assert(sizeof(size_t) == 8 || !std::is_same_v<typename Contiguous::value_type, size_t>,
                  "the hash would differ between a browser and other systems");
    return add_bytes(std::as_bytes(std::span(values)));
  }
  std::string hex() const;

 private:
  uint64_t state_ = 0;
};

// A table's hash is the sum of these over its rows, so threads and ranks may split the rows freely.
uint64_t hash_of_row(size_t row, std::span<const std::byte> bytes);

}  // namespace workings
