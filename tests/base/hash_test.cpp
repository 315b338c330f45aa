#include "base/hash.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace workings {
namespace {

// Two blocks, then some words, then some bytes.
std::vector<uint8_t> long_content() {
  std::vector<uint8_t> bytes((2 << 20) + 21);
  std::iota(bytes.begin(), bytes.end(), uint8_t{0});
  return bytes;
}

TEST(Hash, KeepsTheValueThatFilesHold) {
  EXPECT_EQ(Hash().add(long_content()).hex(), "0e7b2c93f529d58f");
}

TEST(Hash, AChangeOrASwapAnywhereShows) {
  const std::vector<uint8_t> bytes = long_content();
  std::set<std::string> seen{Hash().add(bytes).hex()};
  for (const size_t at : {0, 8, 63, 64, (1 << 20) - 8, 1 << 20, 2 << 20, (2 << 20) + 12}) {
    std::vector<uint8_t> changed = bytes;
    std::swap(changed[at], changed[at + 8]);
    EXPECT_TRUE(seen.insert(Hash().add(changed).hex()).second) << at;
    ++changed[at + 8];
    EXPECT_TRUE(seen.insert(Hash().add(changed).hex()).second) << at;
  }
}

TEST(Hash, ARowsPartDependsOnItsPlaceAndTheOrderOfItsBytes) {
  const auto part = [](size_t row, std::string_view text) {
    return hash_of_row(row, std::as_bytes(std::span(text)));
  };
  EXPECT_EQ(part(7, "0123456789"), 0x0330D92C63861590U);
  EXPECT_NE(part(0, "aaaaaaaabbbbbbbb"), part(0, "bbbbbbbbaaaaaaaa"));
  EXPECT_NE(part(0, "a") + part(1, "b"), part(0, "b") + part(1, "a"));
}

}  // namespace
}  // namespace workings
