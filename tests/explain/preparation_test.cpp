// Making a sheet checks each of its cells against the engine's.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/sheets.h"
#include "support/tables.h"
#include "workflow/explain.h"
#include "workflow/train.h"

namespace workings {
namespace {

TEST(PreparationSheet, ShowsOutliersClippingAndCompression) {
  Random random(0, Stream::sample);
  const Table table = test::table_of(test::lines_of("income,age,city,y", 200, [&](int r) {
    const double log_income = 10 + 1.5 * random.normal();
    return fmt::format("{:.0f},{},{},{:.2f}", std::exp(log_income), r == 3 ? -999 : 20 + r % 41,
                       r % 2 == 0 ? "Oslo" : "Rome", log_income + r % 41 / 20.0);
  }));
  for (const char* kind : {"mlp", "kan", "svm", "linear", "kmeans", "boost"}) {
    SCOPED_TRACE(kind);
    Notes notes;
    OptionValues values{{"model", kind}, {"target", "y"}, {"holdout", "0"}};
    if (values["model"] == "mlp") values["embedding"] = "0";  // ramps would move the second column
    const Pipeline pipeline = train({table, parse_options(values)}, notes).pipeline;
    const auto sheet_of = [&](const char* row) {
      return explain_row(pipeline, {typed_input(pipeline.schema, {row}, "row")}, notes);
    };
    const Worksheet sentinel = sheet_of("30000,-999,Oslo");
    const Worksheet far = sheet_of("-5e12,500,Rome");
    EXPECT_TRUE(test::is_laid_out(sentinel));
    if (pipeline.schema.raw) continue;
    EXPECT_EQ(test::values_of(sentinel, "filled")[1], 40);
    const Scaling asinh = pipeline.schema.numeric_transform(0).asinh.value();
    EXPECT_DOUBLE_EQ(test::values_of(sentinel, "compressed")[0],
                     std::asinh((30'000 - asinh.centre) / asinh.spread));
    if (pipeline.kind->name == "linear") continue;      // it follows its lines
    EXPECT_EQ(test::values_of(far, "clipped")[1], 64);  // 60, and a tenth of the range
  }
}

}  // namespace
}  // namespace workings
