#include <gmock/gmock.h>

#include "base/communicator.h"

namespace workings {
namespace {

using testing::ElementsAre;

TEST(Shard, EveryRowIsInExactlyOne) {
  for (const size_t count : {1, 2, 3, 7}) {
    for (size_t rows = 0; rows < 16; ++rows) {
      std::vector<size_t> holders(rows);
      for (size_t rank = 0; rank < count; ++rank) {
        const Shard shard = Communicator(rank, count).shard();
        for (size_t local = 0; local < shard.size(rows); ++local) {
          const size_t row = shard.global_row(local);
          ++holders.at(row);
          EXPECT_TRUE(shard.holds(row));
          EXPECT_EQ(shard.local_row(row), local);
        }
      }
      EXPECT_THAT(holders, testing::Each(1)) << count << " shards of " << rows;
    }
  }
}

TEST(Shard, KeepsTheOrderOfABatch) {
  EXPECT_THAT((Shard{1, 3}.local_rows(Rows{7, 0, 1, 5, 4})), ElementsAre(2, 0, 1));
}

}  // namespace
}  // namespace workings
