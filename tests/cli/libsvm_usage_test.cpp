// The command lines of svm-train, svm-predict and svm-scale, and what they refuse.
#include <gmock/gmock.h>

#include "support/libsvm.h"
#include "support/program.h"

namespace workings::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class LibsvmUsage : public ProgramTest {
 protected:
  LibsvmUsage() { folder.write("d", libsvm_rows({.rows = 30})); }

  void expect_failure(const std::string& arguments, const std::string& message) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
  }
};

TEST_F(LibsvmUsage, LinksBehaveAsTheTools) {
  const Outcome outcome = shell(
      "mkdir bin data && cp d data/e && for tool in train predict scale; do "
      "ln -s \"$(command -v workings)\" bin/svm-$tool; done && PATH=$PWD/bin:$PATH && "
      "svm-scale d >scaled && svm-train -q data/e && bin/svm-predict d e.model out");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, output("svm-predict d e.model out"));
  EXPECT_THAT(outcome.out, StartsWith("Accuracy = "));
  EXPECT_EQ(folder.read("scaled"), output("svm-scale - <d"));
}

TEST_F(LibsvmUsage, Help) {
  EXPECT_THAT(output("--help"),
              AllOf(HasSubstr("svm-train"), HasSubstr("svm-predict"), HasSubstr("svm-scale")));
  EXPECT_THAT(output("--lang en svm-train --help"), StartsWith("Usage: svm-train"));
  EXPECT_EQ(run("svm-scale").status, 1);
  EXPECT_THAT(run("svm-predict").out, StartsWith("Usage: svm-predict"));
}

TEST_F(LibsvmUsage, QuietPrintsNothingAndThreadsChangeNothing) {
  const Outcome outcome = run("svm-train -q -b 1 --threads 1 d a");
  EXPECT_EQ(outcome.out + outcome.err, "");
  EXPECT_EQ(output("svm-predict -q d a out"), "");
  output("svm-train -b 1 d b");
  EXPECT_EQ(folder.read("a"), folder.read("b"));
  output("svm-train -b 1 --seed=1 d b");
  EXPECT_NE(folder.read("a"), folder.read("b"));
}

TEST_F(LibsvmUsage, BadFlags) {
  for (const std::string flag :
       {"-s 5", "-t 5", "-g -1", "-m 0", "-e 0", "-c 0", "-c x", "-h 2", "-b 2", "-v 1",
        "-d -1 -t 1", "-n 2 -s 1", "-p -1 -s 3", "-w1 -1", "-wx 1", "-z 1"}) {
    expect_failure("svm-train " + flag + " d", flag.substr(0, 2));
  }
  expect_failure("svm-train -c", "-c needs a value");
  expect_failure("svm-train --threads x d", "--threads");
  expect_failure("svm-train d m -q", "flags go before the files");
  expect_failure("svm-train -s 1 -n 1 d", "infeasible");
  expect_failure("svm-predict d m", "missing");
  expect_failure("svm-scale -l 1 d", "lower limit");
  expect_failure("svm-scale -s a -r b d", "-s cannot go with -r");
  EXPECT_FALSE(folder.has("d.model"));
  EXPECT_EQ(run("svm-train -t 0 -g -1 -n 2 -p -1 -d -1 d").status, 0);  // none of them is used
  EXPECT_THAT(run("svm-train -q -w7 2 d").err, HasSubstr("the label 7"));
}

TEST_F(LibsvmUsage, BadFiles) {
  output("svm-train d m");
  const std::string model = folder.read("m");
  for (const char* rows : {"1 1:1\n2 1:nan\n", "1 1:1\n0 1 2\n", "1 1:1\n1:2\n",
                           "1 1:1\n2 2:1 1:1\n", "1 1:1\n2 1:1e99\n"}) {
    folder.write("bad", rows);
    expect_failure("svm-train bad m", "bad, line 2");
    expect_failure("svm-predict bad m out", "bad, line 2");
  }
  expect_failure("svm-train /dev/null m", "no data rows");
  EXPECT_EQ(folder.read("m"), model);
  expect_failure("svm-predict -b 1 d m out", "train it with -b 1");
  expect_failure("svm-predict d d out", "d, line 1");
  EXPECT_FALSE(folder.has("out"));
  expect_failure("svm-train d d", "overwritten");
  expect_failure("svm-predict d m m", "overwritten");
  expect_failure("svm-scale -r d d", "d, line 1");
  folder.write("ranges", "x\n-1 1\n1 0\n");
  expect_failure("svm-scale -r ranges d", "ranges, line 3");
}

TEST_F(LibsvmUsage, LabelsAreInOrderOfAppearanceAndNeverMerged) {
  folder.write("e", "-1 1:1\n+1 1:2\n\n");
  output("svm-train e");
  EXPECT_THAT(folder.read("e.model"), HasSubstr("\nlabel 1 -1\n"));
  folder.write("e", "-1 1:1\n1 1:2\n0 1:3\n");
  output("svm-train e");
  EXPECT_THAT(folder.read("e.model"), HasSubstr("\nlabel -1 1 0\n"));

  folder.write("e", "0.2 1:1\n0.7 1:9\n0.2 1:1.1\n0.7 1:9.1\n");
  expect_failure("svm-train e", "e, line 1: a LIBSVM model's labels are whole numbers");
  EXPECT_EQ(output("svm-train -q -v 2 e"), "Cross Validation Accuracy = 100%\n");
}

TEST_F(LibsvmUsage, PrecomputedRowsAreChecked) {
  for (const std::string row :
       {"2 1:0 2:1", "2 0:0 1:0 2:1", "2 0:3 1:0 2:1", "2 0:1.5 1:0 2:1", "2 0:2 2:1", "2"}) {
    folder.write("k", "1 0:1 1:1 2:0\n" + row + "\n");
    expect_failure("svm-train -t 4 k", "k, line 2");
  }
  folder.write("k", "1 0:1 1:1 2:0\n2 0:2 1:0 2:1\n");
  output("svm-train -t 4 k");
  folder.write("short", "1 0:0 1:1 2:0\n1 0:0 1:1\n");
  expect_failure("svm-predict short k.model out", "short, line 2");
}

}  // namespace
}  // namespace workings::test
