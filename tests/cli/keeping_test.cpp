#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "base/random.h"
#include "support/program.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;
using testing::Not;

class NothingIsLost : public ProgramTest {
 protected:
  // Sends the signal once the shell's `condition` holds. The status is that of the program.
  Outcome signalled(const std::string& line, const std::string& condition,
                    const char* signal) const {
    return shell(fmt::format("{} & until {}; do sleep 0.01; done; kill -{} $!; wait $!", line,
                             condition, signal));
  }
};

TEST_F(NothingIsLost, CtrlCKeepsTheModelSoFarAndTheOldOne) {
  folder.write("m.json", "old");
  const Outcome outcome =
      signalled("workings train iris.csv --epochs 99999999 --hidden 4 --checkpoint c -o m.json",
                "[ -e c ]", "INT");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(outcome.err,
              HasSubstr("saved the model so far as m-interrupted.json. To go on, add --resume c"));
  EXPECT_EQ(folder.read("m.json"), "old");
  EXPECT_EQ(output("predict m-interrupted.json iris.csv --proba"),
            output("predict c iris.csv --proba"));
}

TEST_F(NothingIsLost, CtrlCKeepsAnSvmThatHasNotConverged) {
  Random random(1, Stream::sample);
  folder.write("noise.csv", lines_of("a,b,y", 1500, [&](int) {
                 return fmt::format("{},{},{}", random.normal(), random.normal(),
                                    "pq"[random.below(2)]);
               }));
  // The notes are shown once the training has begun.
  const Outcome outcome = signalled("workings train noise.csv --model svm --C 1e9 -o m 2> log",
                                    "grep -qs note: log", "INT");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(folder.read("log"), HasSubstr("this SVM has not converged"));
  EXPECT_THAT(output("inspect m"), HasSubstr("stopped before it had converged"));
  EXPECT_EQ(std::ranges::count(output("predict m noise.csv"), '\n'), 1501);
}

TEST_F(NothingIsLost, AKilledRunResumesToTheSameBits) {
  const std::string line = "train iris.csv --epochs 3000 --hidden 4 --dropout 0.1 ";
  EXPECT_EQ(signalled("workings " + line + "--checkpoint c -o cut.json", "[ -e c ]", "KILL").status,
            137);
  output(line + "-o whole");
  output(line + "--checkpoint c --resume c -o again");
  output("train iris.csv --resume c -o short");
  EXPECT_TRUE(folder.read("again") == folder.read("whole"));
  EXPECT_TRUE(folder.read("short") == folder.read("whole"));
  EXPECT_THAT(run("train iris.csv --resume c --hidden 5").err, HasSubstr("--hidden differs"));
}

TEST_F(NothingIsLost, ARunFromAnotherModelResumesToo) {
  output("train iris.csv --hidden 4 --epochs 1 -o start");
  output("train iris.csv --from start --epochs 2 --checkpoint c -o whole");
  output("train iris.csv --epochs 1 --checkpoint c -o other");
  output("train iris.csv --resume c.old -o again");
  EXPECT_TRUE(folder.read("again") == folder.read("whole"));
}

TEST_F(NothingIsLost, NoCheckpointReplacesAnInputOrTheModel) {
  for (const char* options :
       {"--checkpoint iris.csv", "--checkpoint penguins.csv", "--checkpoint m -o ./m",
        "--checkpoint c --model svm", "--checkpoint c --cv 3"})
    EXPECT_EQ(run(std::string("train iris.csv ") + options).status, 2) << options;
}

TEST_F(NothingIsLost, PredictingGoesInBlocksAndALateFaultLeavesTheOldFile) {
  folder.write("t.csv", "x,c,y\n1,u,a\n9,v,b\n");
  output("train t.csv --model tree -o m");
  const std::string rows = lines_of("x,c", 70'000, [](int r) {
    return fmt::format("{},{}", r % 2 * 9, r % 1000 == 0 ? "new" : r % 2 == 0 ? "u" : "v");
  });
  folder.write("rows.csv", rows);
  const Outcome outcome = run("predict m rows.csv");
  EXPECT_EQ(std::ranges::count(outcome.out, 'b'), 35'000);
  EXPECT_EQ(std::ranges::count(outcome.out, '\n'), 70'001);
  EXPECT_THAT(outcome.err, HasSubstr("in 70 rows, 'c' is a category that the model never saw"));
  folder.write("rows.csv", rows + "oops,u\n");
  folder.write("p.csv", "old");
  EXPECT_THAT(run("predict m rows.csv -o p.csv").err, HasSubstr("line 70002, column 1"));
  EXPECT_EQ(folder.read("p.csv"), "old");
  EXPECT_THAT(shell("ls -A").out, Not(HasSubstr(".part")));
}

TEST_F(NothingIsLost, PredictionsThatMayNotLineUpGetANote) {
  output("train iris.csv --model tree -o m");
  EXPECT_THAT(shell("printf '5,3,1,0.2\\n,,,\\n5,3,1,0.2\\n\\n' | workings predict m -").err,
              HasSubstr("no prediction for 1 empty row"));
  EXPECT_THAT(shell("echo 7,5,3,1,0.2 | workings predict m -").err,
              HasSubstr("column 5 stands where the target did"));
}

TEST_F(NothingIsLost, AnInterruptedPredictionLeavesNoDraft) {
  output("train iris.csv --model tree -o m");
  const Outcome outcome =
      signalled("yes 5,3,1,0.2 | workings predict m - -o p.csv", "ls -A | grep -q part$", "TERM");
  EXPECT_EQ(outcome.status, 143);
  EXPECT_EQ(shell("ls -A | grep -c 'part$\\|^p.csv'").out, "0\n");
}

TEST_F(NothingIsLost, ControlCodesInDataNeverReachTheTerminal) {
  folder.write("t.csv", lines_of("\x1b[2Jx,c,\x1b]0;y", 30, [](int r) {
                 return fmt::format("{},\x1b[3{}m,\x07{}", r % 7, r % 3, r % 2);
               }));
  for (const char* line : {"inspect t.csv", "train t.csv --model tree -o m", "inspect m",
                           "eval m t.csv", "explain m t.csv --row 1", "explain m t.csv --step 1",
                           "compare t.csv --models tree,logistic", "train t.csv --target z"}) {
    const Outcome outcome = run(line);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("\\x1b")) << line;
    EXPECT_EQ((outcome.out + outcome.err).find_first_of("\x1b\x07"), std::string::npos) << line;
  }
}

TEST_F(NothingIsLost, WhatIsTooLargeIsRefused) {
  folder.write("far.txt", "1 1:1\n0 2000000000:1\n");
  folder.write("classes.csv",
               lines_of("x,y", 30'003, [](int r) { return fmt::format("1,c{}", r / 3); }));
  folder.write("wide.txt",
               lines_of("", 9000, [](int r) { return fmt::format("{} 99999999:1", r / 3); }));
  shell("head -c 70000000 /dev/zero | gzip > bomb.gz");
  const std::pair<const char*, const char*> cases[] = {
      {"train far.txt", "the limit is 100000000"},
      {"train classes.csv", "10001 classes, and the limit is 10000"},
      {"train wide.txt --model logistic --task classification", "GB of memory"},
      {"train iris.csv --hidden 99999,99999", "more than 1073741824 weights"},
      {"predict bomb.gz iris.csv", "unpacks to over 500 times"}};
  for (const auto& [line, message] : cases) EXPECT_THAT(run(line).err, HasSubstr(message));
}

}  // namespace
}  // namespace workings
