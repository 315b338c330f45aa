#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "support/program.h"
#include "support/tables.h"

namespace workings {
namespace {

using testing::HasSubstr;

class Failures : public test::ProgramTest {
 protected:
  Failures() {
    output("train iris.csv --hidden 4 --epochs 1 -o m.safetensors");
    folder.write("large.csv", test::lines_of("x,y", 60, [](int r) {
                   return fmt::format("{},{}", 1000 + r, 1000 + 3 * r);
                 }));
  }

  // One message, nothing on standard output, and every file as it was.
  void expect_failure(const std::string& line, int status, const std::string& message) const {
    SCOPED_TRACE(line);
    const std::string listing = "find . -type f -exec cksum {} + | sort";
    const std::string before = shell(listing).out;
    const test::Outcome outcome = shell(line + " --quiet --json");
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    EXPECT_EQ(shell(listing).out, before);
  }
};

TEST_F(Failures, BadDataOrModelsExitWithOne) {
  folder.write("ragged.csv", "a,b,c\n1,2,3\n1,2;3\n");
  folder.write("dense.txt", "0~1~2\n1~3~4\n0~5~6\n1~7~8\n");
  folder.write("names.csv", "x,name\n1,Ann\n2,Bo\n3,Cy\n");
  folder.write("inputs.csv", "5.1,3.5,1.4,0.2\n");
  folder.write("cut.safetensors", folder.read("m.safetensors").substr(0, 500));
  const std::pair<std::string, const char*> cases[] = {
      {"train absent.csv", "workings: absent.csv: cannot read: No such file"},
      {"train ragged.csv -o m.safetensors", "workings: ragged.csv, line 3, column 3: "},
      {"train - <ragged.csv", "workings: stdin, line 3, column 3: "},
      {"train iris.csv --test ragged.csv -o m.safetensors", "ragged.csv, line 3"},
      {"train dense.txt", "dense.txt: there is only one column"},
      {"train names.csv", "the target 'name' has 3 different values in 3 rows"},
      {"train iris.csv --target kind", "no column 'kind'. The columns are 'sepal_length'"},
      {"train iris.csv -o absent/m.json", "absent/m.json: cannot write"},
      {"predict m.safetensors penguins.csv -o p.csv", "the model needs 'sepal_length'"},
      {"predict iris.csv m.safetensors", "iris.csv: this is not a model file"},
      {"eval m.safetensors inputs.csv", "there is no target column"},
      {"export cut.safetensors -o m.safetensors", "cut.safetensors: the model file is damaged"}};
  for (const auto& [line, message] : cases) expect_failure("workings " + line, 1, message);
}

TEST_F(Failures, BadUsageExitsWithTwo) {
  const std::pair<std::string, const char*> cases[] = {
      {"train", "DATA is required"},
      {"trian iris.csv", "trian"},
      {"train iris.csv --colour red", "--colour"},
      {"train iris.csv --epochs many", "--epochs: 'many' is not a whole number"},
      {"train iris.csv --encoding runes", "'runes' is not a known encoding"},
      {"train iris.csv --test iris.csv --holdout 0.1", "--holdout cannot go with --test"},
      {"train iris.csv --from m.safetensors --hidden 3", "--hidden cannot go with --from"},
      {"train large.csv --class-weight balanced", "--class-weight needs classes"},
      {"train iris.csv -o m.txt", "must end in one of .safetensors, .json"},
      {"train iris.csv -o -", "-o needs a file's name"},
      {"export m.safetensors -o ''", "-o needs a file's name"},
      {"predict m.safetensors iris.csv -o ./iris.csv", "is an input, and would be overwritten"},
      {"predict m.safetensors iris.csv --proba --scores", "--proba cannot go with --scores"}};
  for (const auto& [line, message] : cases) expect_failure("workings " + line, 2, message);
}

TEST_F(Failures, DivergingNamesTheEpochAndARemedy) {
  expect_failure("workings train large.csv --optimizer sgd --lr 1 --scale none --batch 4", 1,
                 "diverged in epoch 1: the loss is no longer a finite number. Try a lower --lr");
}

TEST_F(Failures, ABlowUpThatStaysFiniteGetsANote) {
  EXPECT_THAT(run("train large.csv --optimizer sgd --lr 1 --scale none --hidden 0 --epochs 1 "
                  "--batch full")
                  .err,
              HasSubstr("the errors are over ten times the baseline's"));
}

TEST_F(Failures, AWriteThatFailsHalfwayLeavesTheOldModel) {
  // The size limit plays a full disk.
  expect_failure("trap '' XFSZ; ulimit -f 8; workings train iris.csv --epochs 1 -o m.safetensors",
                 1, "m.safetensors: cannot write: File too large");
}

}  // namespace
}  // namespace workings
