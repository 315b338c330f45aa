#include "base/hash.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/random.h"

namespace workings {
namespace {

constexpr size_t word_bytes = sizeof(uint64_t);
constexpr size_t block_bytes = size_t{1} << 20;

uint64_t add_word(uint64_t state, const std::byte* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, word_bytes);
  return mix_bits(state + word);
}

// Several independent chains hide the latency of the multiplications.
uint64_t add_block(uint64_t state, const std::byte* block) {
  std::array<uint64_t, 8> chains{};
  for (const std::byte* end = block + block_bytes; block < end;) {
    for (uint64_t& chain : chains) {
      chain = add_word(chain + 1, block);
      block += word_bytes;
    }
  }
  for (const uint64_t chain : chains) state = mix_bits(state + chain);
  return state;
}

}  // namespace

Hash& Hash::add_bytes(std::span<const std::byte> bytes) {
  uint64_t state = mix_bits(state_ + bytes.size() + 1);
  for (; bytes.size() >= block_bytes; bytes = bytes.subspan(block_bytes))
    state = add_block(state, bytes.data());
  for (; bytes.size() >= word_bytes; bytes = bytes.subspan(word_bytes))
    state = add_word(state, bytes.data());
  for (const std::byte byte : bytes) state = mix_bits(state + static_cast<uint64_t>(byte));
  state_ = state;
  return *this;
}

uint64_t hash_of_row(size_t row, std::span<const std::byte> bytes) {
  constexpr uint64_t step = 0x9E3779B97F4A7C15;
  uint64_t key = mix_bits(row + 1);
  uint64_t sum = 0;
  for (; bytes.size() >= word_bytes; bytes = bytes.subspan(word_bytes))
    sum += add_word(key += step, bytes.data());
  for (const std::byte byte : bytes) sum += mix_bits((key += step) + static_cast<uint64_t>(byte));
  return sum;
}

std::string Hash::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace workings
