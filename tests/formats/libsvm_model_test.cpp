#include "formats/libsvm_model.h"

#include <gmock/gmock.h>

#include "models/svm/svm.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string three_classes = R"(svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 1
nr_class 3
total_sv 3
rho 0.25 0 -0.25
label 10 -2 9
probA -1 -2 -3
probB 0.1 0 -0.1
nr_sv 1 1 1
SV
1 1 1:2 
-1 1 2:2 
-1 -1 3:2 
)";

const std::string regression =
    "svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho -1\nprobA 0.5\nSV\n2 0:5 1:7 "
    "\n";

Pipeline read(const std::string& text) { return read_libsvm_model(text, "m"); }
const SvmParts& parts_of(const Pipeline& pipeline) { return pipeline.model.get<Svm>().parts(); }

std::vector<std::string> predictions(const Pipeline& pipeline, const std::string& rows) {
  Notes notes;
  std::vector<std::string> spelt;
  for (const double value : predict_table(pipeline, table_of(rows), {}, notes).values) {
    spelt.push_back(format_prediction(pipeline.schema.target, value));
  }
  return spelt;
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

TEST(LibsvmModel, ClassesAreSortedAndTheModelKeepsTheFilesOrder) {
  EXPECT_TRUE(looks_like_libsvm_model(three_classes));
  EXPECT_FALSE(looks_like_libsvm_model("svm_type,x\n1,2\n"));
  const Pipeline pipeline = read(three_classes);
  EXPECT_THAT(pipeline.schema.target.classes, ElementsAre("-2", "9", "10"));
  EXPECT_THAT(parts_of(pipeline).classes, ElementsAre(2, 0, 1));
  EXPECT_THAT(predictions(pipeline, "0 1:2\n0 2:2\n0 3:2\n"), ElementsAre("10", "-2", "9"));
  EXPECT_EQ(write_libsvm_model(pipeline), three_classes);
}

TEST(LibsvmModel, TheIndexBaseIsTheModels) {
  EXPECT_THAT(predictions(read(regression), "0 1:7\n0 0:1\n"), ElementsAre("99", "11"));
  EXPECT_EQ(write_libsvm_model(read(regression)), regression);
}

TEST(LibsvmModel, OneClassAndPrecomputed) {
  const std::string text =
      "svm_type one_class\nkernel_type precomputed\nnr_class 2\ntotal_sv 1\nrho 0.5\nSV\n1 0:2 \n";
  EXPECT_THAT(predictions(read(text), "0 0:0 1:0 2:1\n0 0:0 1:1 2:0\n"), ElementsAre("1", "-1"));
  EXPECT_EQ(write_libsvm_model(read(text)), text);
  for (const char* serial : {"0:0", "0:1.5", "0:1e30", "1:2", ""}) {
    EXPECT_THAT(error_of([&] { read(replaced(text, "0:2", serial)); }), HasSubstr("m, line 7: "));
  }
}

TEST(LibsvmModel, ATargetsScalingIsFoldedIn) {
  Pipeline pipeline = read(regression);
  pipeline.schema.target.scaling = {100, 4};
  const Pipeline folded = read(write_libsvm_model(pipeline));
  EXPECT_EQ(predictions(folded, "0 1:7\n"), predictions(pipeline, "0 1:7\n"));
  EXPECT_EQ(parts_of(folded).laplace_scale, 2);
}

// Two named columns, and vectors that are not grouped by class.
Pipeline from_columns(KernelKind kernel = KernelKind::linear) {
  Matrix vectors(3, 2);
  vectors(0, 0) = 0.1F;
  vectors(1, 1) = 2;
  vectors(2, 0) = 3;
  Pipeline pipeline{&kind_named("svm")};
  pipeline.schema.inputs = {{.name = "a"}, {.name = "b"}};
  pipeline.schema.target = {.name = "y", .classes = {"0", "1.0"}};
  pipeline.model = std::make_shared<Svm>(
      SvmParts{SvmType::c_svc, {kernel}, {1, 0}, vectors, {1, 0, 1}, {-1, 3, -2}, {0.5}});
  return pipeline;
}

TEST(LibsvmModel, ColumnsAreNumberedAndVectorsGrouped) {
  EXPECT_THAT(write_libsvm_model(from_columns()),
              HasSubstr("rho -0.5\nlabel 1 0\nnr_sv 1 2\nSV\n3 2:2 \n-1 1:0.1 \n-2 1:3 \n"));
}

TEST(LibsvmModel, RefusesWhatTheFormatCannotCarry) {
  const auto refusal = [](const auto& change) {
    Pipeline pipeline = from_columns();
    change(pipeline);
    return error_of([&] { write_libsvm_model(pipeline); });
  };
  EXPECT_THAT(refusal([](Pipeline& p) {
                p.schema.inputs[1].transform = NumericTransform{{0, 2}};
              }),
              HasSubstr("--scale none"));
  EXPECT_THAT(refusal([](Pipeline& p) {
                p.schema.numbered = {2, 1, {{.scaling = {0, 255}}}};
              }),
              HasSubstr("svm-scale"));
  EXPECT_THAT(refusal([](Pipeline& p) { p.schema.inputs[1].transform = OneHotEncoding{}; }),
              HasSubstr("categories of 'b'"));
  for (const std::string label : {"0.2", "cat", "3e9"}) {
    EXPECT_THAT(refusal([&](Pipeline& p) { p.schema.target.classes[0] = label; }),
                HasSubstr(label));
  }
  EXPECT_THAT(refusal([](Pipeline& p) { p = from_columns(KernelKind::exponential); }),
              HasSubstr("--kernel rbf"));
  EXPECT_THAT(
      refusal([](Pipeline& p) { p.model = std::make_shared<Centroids>(1, std::vector{0.0}); }),
      HasSubstr("--model svm"));
}

TEST(LibsvmModel, AFaultIsNamedWithItsLine) {
  const std::vector<std::array<std::string, 3>> faults{
      {"c_svc", "svc", "line 1: 'svc' is not one of"},
      {"polynomial", "", "line 2: '' is not one of"},
      {"degree 2", "degree -2", "line 3: degree takes whole numbers"},
      {"gamma 0.5", "gamma nan", "line 4: expected a finite number"},
      {"gamma 0.5\n", "", "line 12: the header has no line gamma"},
      {"coef0", "scale", "line 5: 'scale' is not a key"},
      {"coef0", "gamma", "line 5: 'gamma' is given twice"},
      {"c_svc", "one_class", "line 6: nr_class must be 2"},
      {"nr_class 3", "nr_class 2000000000", "line 8: rho needs"},
      {"total_sv 3", "total_sv 2000000000", "line 16: the file ends after 3"},
      {"total_sv 3", "total_sv 2", "line 16: there are more vectors"},
      {"10 -2 9", "10 -2 10", "line 9: '10' is given twice"},
      {"probB 0.1 0", "probB 0", "line 11: probB needs 3 numbers"},
      {"nr_sv 1 1", "nr_sv 1 2", "line 12: nr_sv does not add up"},
      {"-1 1 2:2", "-1 2:2", "line 15: expected a finite number"},
      {"2:2", "2:2 1:1", "line 15, column 4: index 1 follows 2"},
      {"2:2", "2:1e99", "line 15: this number is too large"},
      {"2:2", "2000000000:2", "only svm-predict takes it"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(error_of([&] { read(replaced(three_classes, fault[0], fault[1])); }),
                HasSubstr(fault[2]));
  }
}

TEST(LibsvmModel, DamageGivesAModelOrAnError) {
  for (size_t at = 0; at < three_classes.size(); ++at) {
    error_of([&] { read(three_classes.substr(0, at)); });
    for (const char c : {'0', '9', '-', ' ', '\n', '\0'}) {
      std::string text = three_classes;
      text[at] = c;
      error_of([&] { write_libsvm_model(read(text)); });
    }
  }
}

}  // namespace
}  // namespace workings::test
