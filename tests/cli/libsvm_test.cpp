// Our svm-train, svm-predict and svm-scale against LIBSVM's, which are on the PATH.
#include "support/libsvm.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>

#include "formats/libsvm_text.h"
#include "support/program.h"

namespace workings::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

std::string without_numbers(const std::string& text) {
  static const std::regex marks(R"([.*]*\*\n|\.+\n)");
  static const std::regex number(R"(-?[0-9][0-9.e+-]*)");
  return std::regex_replace(std::regex_replace(text, marks, ""), number, "N");
}

// Of a C-SVC with two classes.
double rbf_objective(const std::string& text) {
  const SvmParts parts = parse_libsvm_text(text, "model").parts;
  const RowMath vectors(parts.vectors, all_rows(parts.size()));
  double sum = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    sum -= std::abs(parts.coefficients[i]);
    for (size_t j = 0; j < parts.size(); ++j) {
      sum += parts.coefficients[i] * parts.coefficients[j] *
             std::exp(-parts.kernel.gamma * vectors.squared_distance(i, j)) / 2;
    }
  }
  return sum;
}

class AgainstLibsvm : public ProgramTest {
 protected:
  void make(LibsvmProblem problem) const {
    folder.write("train", libsvm_rows(problem));
    problem.seed += 1000;
    problem.rows = 40;
    problem.features += 2;  // which the model has never seen
    folder.write("test", libsvm_rows(problem));
  }

  std::string theirs(const std::string& line) const {
    const Outcome outcome = shell(line);
    if (outcome.status != 0) throw std::runtime_error(line + ": " + outcome.err);
    return outcome.out;
  }

  // Leaves the models "ours" and "theirs", and gives what each program printed.
  std::pair<std::string, std::string> train(const std::string& flags) const {
    const Outcome ours = run("svm-train " + flags + " train ours");
    EXPECT_EQ(ours.err, "");
    return {ours.out, theirs("svm-train " + flags + " train theirs")};
  }

  void expect_same_objectives(const std::string& flags) const {
    const auto [ours, oracle] = train(flags);
    const std::vector<double> found = numbers_after("obj = ", ours);
    const std::vector<double> wanted = numbers_after("obj = ", oracle);
    ASSERT_FALSE(wanted.empty());
    ASSERT_EQ(found.size(), wanted.size());
    // A nu-SVC's objective is printed divided by its margin squared, which is known only to the
    // tolerance. What the solver minimised is obj / C².
    const std::vector<double> our_c = numbers_after("\nC = ", ours);
    const std::vector<double> their_c = numbers_after("\nC = ", oracle);
    for (size_t d = 0; d < wanted.size(); ++d) {
      const double factor = their_c.empty() ? 1 : std::pow(their_c[d] / our_c.at(d), 2);
      EXPECT_NEAR(found[d] * factor, wanted[d], 1e-4 * std::abs(wanted[d])) << flags;
    }
  }

  // Both programs read both models. Labels are whole, so the tolerance lets none differ.
  void expect_same_predictions(const std::string& flags = "") const {
    for (const char* model : {"ours", "theirs"}) {
      const std::string line = fmt::format("svm-predict {} test {} ", flags, model);
      const std::string ours = output(line + "a");
      const std::string oracle = theirs(line + "b");
      EXPECT_THAT(numbers_in(folder.read("a")),
                  Pointwise(DoubleNear(1e-4), numbers_in(folder.read("b"))))
          << model;
      EXPECT_EQ(without_numbers(ours), without_numbers(oracle));
      EXPECT_THAT(numbers_after("=", ours),
                  Pointwise(DoubleNear(1e-4), numbers_after("=", oracle)));
    }
  }

  void expect_same_scaling(const std::string& arguments) const {
    EXPECT_EQ(output("svm-scale " + arguments), theirs("svm-scale " + arguments)) << arguments;
  }
};

TEST_F(AgainstLibsvm, EveryTypeAndKernelOnDenseAndSparseRows) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const uint64_t type = seed % 5;
    const uint64_t kernel = seed / 5 % 4;
    const bool sparse = seed >= 20;
    make({.features = sparse ? 60U : 6U,
          .classes = type >= 3 ? 0 : 2 + kernel % 2,
          .density = sparse ? 0.08 : 1,
          .seed = seed});
    const std::string flags = fmt::format("-s {} -t {} -g 0.2 -r 0.5 -c 2 -n 0.6", type, kernel);
    SCOPED_TRACE(flags + (sparse ? ", sparse" : ""));
    if (kernel == 3) {
      train(flags);  // it is not convex, so two solvers may end in different places
    } else {
      expect_same_objectives(flags);
    }
    expect_same_predictions();
  }
}

TEST_F(AgainstLibsvm, PrintsTheSameLinesAndHeader) {
  for (int type = 0; type < 5; ++type) {
    make({.classes = type >= 3 ? 0U : 3U});
    const auto [ours, oracle] = train(fmt::format("-s {} -e 1e-6", type));
    EXPECT_EQ(without_numbers(ours), without_numbers(oracle));
    for (const char* mark : {"nu = ", "C = ", "epsilon = ", "rho = ", "nSV = ", "nBSV = "}) {
      EXPECT_THAT(numbers_after(mark, ours),
                  Pointwise(DoubleNear(1e-4), numbers_after(mark, oracle)))
          << type << mark;
    }
    EXPECT_EQ(theirs("sed '/^rho/d; /^gamma/d; /^SV/q' ours"),
              theirs("sed '/^rho/d; /^gamma/d; /^SV/q' theirs"));
    EXPECT_EQ(numbers_after("gamma ", folder.read("ours")), std::vector{1.0 / 6});
  }
}

TEST_F(AgainstLibsvm, SolverFlags) {
  make({.rows = 500, .features = 40, .classes = 3, .noise = 1});
  for (const char* flags :
       {"-h 0", "-m 0.1 -c 10", "-w7 3 -w4 0.2 -w7 2", "-s 1 -w7 5", "-t 1 -d 2"}) {
    expect_same_objectives(flags);
  }
}

TEST_F(AgainstLibsvm, LinearProblemOfManyRows) {
  make({.rows = 2600, .noise = 0.5});
  expect_same_objectives("-t 0");
  expect_same_predictions();
  make({.rows = 1100, .classes = 0});
  expect_same_objectives("-t 0 -s 4");
}

TEST_F(AgainstLibsvm, NoisyClassesWithAHugeCAndATinyGamma) {
  make({.rows = 150, .noise = 1});
  const double printed = numbers_after("obj = ", train("-c 1e5 -g 1e-3").first).at(0);
  // LIBSVM keeps kernel values in float, which here puts the objective that it prints a thousandth
  // away from its own model's. So the models are compared.
  const double ours = rbf_objective(folder.read("ours"));
  const double oracle = rbf_objective(folder.read("theirs"));
  EXPECT_NEAR(printed, ours, 1e-7 * -ours);
  EXPECT_LE(ours, oracle);
  EXPECT_NEAR(ours, oracle, 1e-3 * -oracle);
}

TEST_F(AgainstLibsvm, Probabilities) {
  for (const size_t classes : {0, 2, 4}) {
    make({.classes = classes});
    train(classes == 0 ? "-b 1 -s 3" : "-b 1");
    expect_same_predictions("-b 1");
    expect_same_predictions("-b 0");
  }
}

TEST_F(AgainstLibsvm, PrecomputedKernel) {
  // Serial numbers need not follow the order of the rows.
  const auto rows = [](int count, double shift) {
    std::string text;
    for (int serial = count; serial > 0; --serial) {
      text += fmt::format("{} 0:{}", serial % 7 % 3, serial);
      for (int other = 1; other <= 30; ++other) {
        text += fmt::format(" {}:{:.6f}", other, std::exp(-std::abs(serial + shift - other) / 4));
      }
      text += '\n';
    }
    return text;
  };
  folder.write("train", rows(30, 0));
  folder.write("test", rows(20, 0.3));
  for (int type = 0; type < 5; ++type) {
    expect_same_objectives(fmt::format("-t 4 -s {}", type));
    expect_same_predictions();
  }
  EXPECT_EQ(output("svm-train -q -t 4 -v 30 train"), theirs("svm-train -q -t 4 -v 30 train"));
}

TEST_F(AgainstLibsvm, CrossValidation) {
  // With a row in each fold, chance has no say.
  make({.rows = 40, .classes = 3, .noise = 0.6});
  EXPECT_EQ(output("svm-train -q -v 40 train"), theirs("svm-train -q -v 40 train"));
  const std::string five = output("svm-train -v 5 train");
  EXPECT_EQ(numbers_after("Total nSV = ", five).size(), 5);
  EXPECT_THAT(five, HasSubstr("\nCross Validation Accuracy = "));
  EXPECT_FALSE(folder.has("train.model"));

  make({.rows = 40, .classes = 0});
  const std::string line = "svm-train -q -s 3 -e 1e-6 -v 99 train";
  EXPECT_EQ(without_numbers(output(line)), without_numbers(theirs(line)));
  EXPECT_THAT(numbers_after("= ", output(line)),
              Pointwise(DoubleNear(1e-4), numbers_after("= ", theirs(line))));
}

TEST_F(AgainstLibsvm, OddData) {
  folder.write("test", "1 1:1\n-1 0:3 2:1\n2\n1 2000000000:1\n");
  for (const char* rows :
       {"1 1:1\n1 1:2\n", "-1 0:5 1:7\n1 1:1\n", "2 7:1\n1 2000000000:2\n2\n", "1\n2\n"}) {
    folder.write("train", rows);
    for (const char* flags : {"-g 1", "-t 0", "-s 3 -p 9", "-s 3 -p 9 -t 0"}) {
      SCOPED_TRACE(fmt::format("{} on {}", flags, rows));
      output(fmt::format("svm-train {} train ours", flags));
      theirs(fmt::format("svm-train {} train theirs", flags));
      for (const std::string model : {"ours", "theirs"}) {
        output("svm-predict test " + model + " a");
        theirs("svm-predict test " + model + " b");
        EXPECT_EQ(folder.read("a"), folder.read("b"));
      }
    }
  }
}

TEST_F(AgainstLibsvm, ScalingIsTheSameByteForByte) {
  folder.write("odd", "0.2 0:1 1:3 2:1 4:7e9\n1234567.1 0:4 1:4 2:1 3:1e-7 4:9 70:2\n-3 2:1\n");
  for (const double density : {1.0, 0.3}) {
    make({.features = 12, .classes = 0, .density = density});
    for (const std::string flags : {"", "-l 0", "-l -3 -u 0.1", "-y -0.1 5"}) {
      for (const char* file : {" train", " odd"}) {
        EXPECT_EQ(output("svm-scale -s a " + flags + file),
                  theirs("svm-scale -s b " + flags + file));
        EXPECT_EQ(folder.read("a"), folder.read("b"));
        expect_same_scaling("-r a test");
        expect_same_scaling("-l 0 -y 0 1 -r a odd");
      }
    }
  }
}

}  // namespace
}  // namespace workings::test
