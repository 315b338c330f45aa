// made_up.xls was saved by LibreOffice. Its first tab is hidden. Its second has a merged title,
// merged cells, dates, durations, truth values, an error, and formulas that give a number, a text
// and a date.
#include <gmock/gmock.h>

#include "base/files.h"
#include "containers/open.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

const ReadOptions with_containers{.open_container = open_container};

std::string made_up_xls() { return read_file(test::source_path("tests/containers/made_up.xls")); }

TEST(Xls, GivesEveryKindOfCell) {
  const Table table = test::table_of(made_up_xls(), with_containers);
  EXPECT_EQ(table.sheet, "数据");
  EXPECT_EQ(
      test::cells_of(table),
      "site=北é|北é|南|x=0.25|1.25|2|twice=0.5|2.5|4|ok=TRUE|FALSE|TRUE|code=007|#N/A|008|"
      "size=小|大|大|day=2024-01-01|2024-01-02|2024-01-03|next=2024-01-02|2024-01-03|2024-01-04|"
      "at=0.25|0.5|1.75|");
}

TEST(Xls, OneThatIsCutShortIsRefused) {
  EXPECT_THAT(
      test::error_of([] { test::table_of(made_up_xls().substr(0, 3000), with_containers); }),
      testing::HasSubstr("or it is damaged"));
}

}  // namespace
}  // namespace workings
