// Where results go, and that nothing else is harmed on the way.
#include <gmock/gmock.h>

#include "support/program.h"

namespace workings {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Outputs : public test::ProgramTest {
 protected:
  std::string saved_by(const std::string& arguments) const {
    return json("train " + arguments + " --model tree")["output"];
  }
};

TEST_F(Outputs, AModelOfAnotherTargetOrFileIsNotReplaced) {
  EXPECT_EQ(saved_by("penguins.csv --target species"), "penguins.tree.safetensors");
  const std::string first = folder.read("penguins.tree.safetensors");
  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(saved_by("penguins.csv --target sex"), "penguins.sex.tree.safetensors");
  shell("mkdir 2025; head -n 300 penguins.csv >2025/penguins.csv");
  EXPECT_EQ(saved_by("2025/penguins.csv --target species"), "penguins.species.tree.safetensors");
  EXPECT_EQ(saved_by("2025/penguins.csv --target sex"), "penguins.sex-2.tree.safetensors");
  const Json compared = json("compare penguins.csv --target island --models tree");
  EXPECT_EQ(compared["output"], "penguins.island.tree.safetensors");
  EXPECT_THAT(compared["notes"].dump(), HasSubstr("so it is kept"));
  EXPECT_TRUE(folder.read("penguins.tree.safetensors") == first);

  folder.write("iris.tree.safetensors", "someone's notes");
  EXPECT_EQ(saved_by("iris.csv"), "iris.species.tree.safetensors");
  EXPECT_EQ(saved_by("- <iris.csv"), "stdin.tree.safetensors");
  shell("head -n 120 iris.csv >fewer");
  EXPECT_EQ(saved_by("- <fewer"), "stdin.species.tree.safetensors");
}

TEST_F(Outputs, TrainingAgainReplacesItsOwnModel) {
  output("train iris.csv --model tree -o iris.tree.safetensors");
  EXPECT_EQ(saved_by("iris.csv --max-depth 2"), "iris.tree.safetensors");
  shell("sed -i 5d iris.csv");
  EXPECT_EQ(saved_by("./iris.csv"), "iris.tree.safetensors");
}

TEST_F(Outputs, DescriptorsPipesAndLinksAreWrittenThrough) {
  output("train iris.csv --model tree -o m");
  const std::string predictions = output("predict m iris.csv");
  for (const std::string way : {"/dev/stdout >>log", "/dev/fd/3 3>>log", "/proc/self/fd/1 >>log"}) {
    folder.write("log", "earlier\n");
    output("predict m iris.csv -o " + way);
    EXPECT_EQ(folder.read("log"), "earlier\n" + predictions) << way;
  }
  EXPECT_EQ(shell("workings train iris.csv --model tree -o /dev/stdout | cmp - m").status, 0);
  EXPECT_EQ(shell("mkfifo pipe; workings predict m iris.csv -o pipe & cat pipe; test -p pipe").out,
            predictions);
  EXPECT_EQ(
      shell("ln -s later.csv link.csv; workings predict m iris.csv -o link.csv; test -L link.csv")
          .status,
      0);
  EXPECT_EQ(folder.read("later.csv"), predictions);
}

TEST_F(Outputs, AFailedWriteNamesItsCauseAndLeavesNothingBehind) {
  output("train iris.csv -o m");
  for (const auto& [command, file] : {std::pair<std::string, std::string>{"train iris.csv", "old"},
                                      {"predict m iris.csv --proba", "old.csv"},
                                      {"predict m iris.csv --proba", "old.xlsx"},
                                      {"lesson backprop", "old.xlsx"},
                                      {"lesson backprop", "old.pdf"}}) {
    folder.write(file, "old");
    const test::Outcome outcome = shell("(ulimit -f 2; workings " + command + " -o " + file + ")");
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr(file + ": cannot write: File too large")) << command;
    EXPECT_EQ(folder.read(file), "old");
    EXPECT_THAT(shell("ls -A").out, Not(HasSubstr(".part")));
  }
  EXPECT_THAT(shell("(ulimit -f 2; workings predict m iris.csv --proba >out)").err,
              HasSubstr("stdout: cannot write: File too large"));
}

TEST_F(Outputs, LabelsThatStartLikeFormulasStayText) {
  std::string rows = "x,y\n";
  for (int x = 0; const char* label : {"=1+1", "@SUM(A1)", "-2+3", "+cmd", "-1", "+", "-", "-5%"}) {
    const std::string line = std::to_string(++x) + "," + label + "\n";
    rows += line + line;
  }
  folder.write("t.csv", rows);
  folder.write("x.csv", "x\n1\n2\n3\n4\n5\n6\n7\n8\n");
  output("train t.csv --model tree --holdout 0 -o m");
  EXPECT_EQ(output("predict m x.csv"),
            "prediction\n'=1+1\n'@SUM(A1)\n'-2+3\n'+cmd\n-1\n+\n-\n-5%\n");
  output("predict m x.csv --proba -o p.tsv");
  EXPECT_THAT(folder.read("p.tsv"),
              StartsWith("prediction\t+\t'+cmd\t-\t-1\t'-2+3\t-5%\t'=1+1\t'@SUM(A1)\n'=1+1\t"));
  EXPECT_EQ(json("predict m x.csv")["predictions"][0], "=1+1");
}

TEST_F(Outputs, PredictAndEvalNameAColumnInAnotherUnit) {
  shell("awk -F, -v OFS=, 'NR > 1 && $6 != \"NA\" { $6 /= 1000 } 1' penguins.csv >kg.csv");
  for (const std::string kind : {"mlp", "forest"}) {
    output("train penguins.csv --target species -o m --model " + kind);
    for (const std::string command : {"predict", "eval"}) {
      EXPECT_THAT(run(command + " m kg.csv").err,
                  HasSubstr("in 342 rows, 'body_mass_g' is far outside"));
      EXPECT_EQ(run(command + " m penguins.csv").err, "");
    }
  }
}

TEST_F(Outputs, TrainingRowsAreNeverCalledUnseen) {
  std::string rows = "k,y\n";
  for (int r = 0; r < 900; ++r)
    rows += "k" + std::to_string(r % 280) + "," + std::to_string(r % 11) + ".5\n";
  folder.write("t.csv", rows);
  EXPECT_THAT(run("train t.csv --model linear -o m").err, Not(HasSubstr("never saw")));
  output("train t.csv --model linear --holdout 0 -o m");
  EXPECT_EQ(run("predict m t.csv").err, "");
}

}  // namespace
}  // namespace workings
