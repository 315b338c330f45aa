#include "base/hash.h"

#include <fmt/core.h>

#include <cstring>

#include "base/random.h"

namespace workings {

Hash& Hash::add_bytes(std::span<const std::byte> bytes) {
  uint64_t state = mix_bits(state_ + bytes.size() + 1);
  uint64_t word = 0;
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    state = mix_bits(state + word);
  }
  for (const std::byte byte : bytes) state = mix_bits(state + static_cast<uint64_t>(byte));
  state_ = state;
  return *this;
}

std::string Hash::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace workings
