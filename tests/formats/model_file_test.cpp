#include "formats/model_file.h"

#include <gmock/gmock.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/random.h"
#include "base/strings.h"
#include "pipeline/replay.h"
#include "support/archive.h"
#include "support/errors.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using test::error_of;
using testing::HasSubstr;
using testing::StartsWith;

std::string archived(const std::string& name) {
  return test::source_path("tests/formats/archive/v1/" + name);
}

std::string error_in(const std::string& bytes) {
  return error_of([&] { read_model(bytes, "m"); });
}

std::string replaced(std::string text, const std::string& old, const std::string& by) {
  return text.replace(text.find(old), old.size(), by);
}

void expect_round_trips(const Pipeline& trained, const Table& table) {
  for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
    const Pipeline loaded = read_model(write_model(trained, format), "m");
    EXPECT_EQ(loaded.model.weights_hash(), trained.model.weights_hash());
    EXPECT_EQ(test::predictions_of(loaded, table).values,
              test::predictions_of(trained, table).values);
    EXPECT_EQ(write_model(loaded, ModelFormat::safetensors),
              write_model(trained, ModelFormat::safetensors));
  }
}

// Numbers of any size, dates, awkward categories and holes, with classes or amounts to predict.
Table random_table(Random& random, bool has_classes) {
  const double unit = std::pow(10, static_cast<double>(random.below(25)) - 12);
  const size_t classes = 2 + random.below(3);
  const auto cell = [&](const std::string& text) { return random.below(8) == 0 ? "" : text; };
  const auto amount = [&] {
    return format_number(unit * static_cast<double>(random.below(999)) / 7);
  };
  const auto word = [&](size_t count) {
    return std::string(name_list("企", "\"a,\"\"\n\\\"", "\x01", "=1")[random.below(count)]);
  };
  return test::table_of(test::lines_of("x,t,c,k,y", 40, [&](int) {
    return join({cell(amount()), cell(std::to_string(13 + random.below(9)) + "/01/2024"),
                 cell(word(4)), amount(), has_classes ? word(classes) : amount()},
                ",");
  }));
}

TEST(ModelFile, AnyKindOnAnyTableIsReadBack) {
  for (uint64_t seed = 0; seed < 48; ++seed) {
    Random random(seed, Stream::exercise);
    const Kind& kind = all_kinds()[seed % all_kinds().size()];
    const InputNeeds needs = parse_options({{"model", kind.name}}).traits().inputs;
    if (needs.image) continue;
    SCOPED_TRACE(seed);
    const std::optional<Task> only = needs.task;
    const Table table =
        random_table(random, only ? only != Task::regression : random.below(2) == 0);
    OptionValues values{{"model", kind.name}, {"seed", std::to_string(seed)}};
    if (takes_option(kind, "hidden"))
      values.insert({{"epochs", "1"}, {"hidden", std::to_string(1 + random.below(20))}});
    if (takes_option(kind, "trees")) values["trees"] = "3";
    Notes notes;
    expect_round_trips(train({table, parse_options(values)}, notes).pipeline, table);
  }
}

TEST(ModelFile, RoundTripsLoseNothing) {
  const Table penguins = read_table(test::source_path("examples/penguins.csv"));
  const Table sparse = test::table_of("+1 0:5 2:7\n-1 1:0.1\n");
  const std::pair<const Table*, OptionValues> runs[] = {
      {&penguins, {{"target", "species"}, {"hidden", "5,17"}, {"activation", "gelu"}}},
      {&penguins, {{"target", "body_mass_g"}, {"hidden", "0"}, {"scale", "minmax"}}},
      {&sparse, {{"hidden", "3"}, {"scale", "zscore"}}}};
  for (const auto& [table, values] : runs) {
    TrainOptions options = parse_options(values);
    std::get<NetworkOptions>(options.family).epochs = 1;
    Notes notes;
    expect_round_trips(train({*table, options}, notes).pipeline, *table);
  }
}

TEST(ModelFile, FollowsTheSafetensorsLayout) {
  const Pipeline pipeline = read_model(
      R"({"model": "network", "layers": [{"type": "dense", "weights": [[1, 2, 3], [4, 5, 6]]}]})",
      "m");
  const std::string bytes = write_model(pipeline, ModelFormat::safetensors);
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), 8);
  EXPECT_EQ(length % 8, 0);
  EXPECT_EQ(Json::parse(bytes.substr(8, length))["W1"].dump(),
            R"({"dtype":"F32","shape":[2,3],"data_offsets":[0,24]})");
  const float weights[] = {1, 2, 3, 4, 5, 6};
  EXPECT_EQ(bytes.substr(8 + length), std::string(reinterpret_cast<const char*>(weights), 24));
}

TEST(ModelFile, EveryTruncationIsAnError) {
  for (const char* name : {"classifier.safetensors", "classifier.json"}) {
    const std::string bytes = read_file(archived(name));
    // A JSON file is whole without its last line break.
    for (size_t size = 0; size + 1 < bytes.size(); size += 7) {
      ASSERT_THAT(error_in(bytes.substr(0, size)), StartsWith("m")) << name << ' ' << size;
    }
  }
}

TEST(ModelFile, DamageNeverChangesAModelUnseen) {
  const std::string bytes = read_file(archived("classifier.safetensors"));
  for (size_t i = 0; i < bytes.size(); i += 3) {
    std::string damaged = bytes;
    damaged[i] ^= 1;
    ASSERT_THAT(error_in(damaged), StartsWith("m")) << "byte " << i;
  }
}

TEST(ModelFile, NamesWhatIsWrong) {
  const std::string packed = read_file(archived("classifier.safetensors"));
  const std::string json = read_file(archived("classifier.json"));
  const std::pair<std::string, const char*> cases[] = {
      {replaced(packed, R"("format_version":"1")", R"("format_version":"9")"), "format version 9"},
      {replaced(json, R"("format_version": 1)", R"("format_version": 9, "new": 0)"), "upgrade it"},
      {replaced(packed, R"("workings")", R"("tensorfl")"), "was not written by Workings"},
      {replaced(packed, "Adelie", "Adelia"), "damaged or cut short"},
      {packed.substr(0, packed.size() - 1), "damaged or cut short"},
      {replaced(json, R"("Biscoe", )", ""), "schema: it describes 10 inputs and 3 outputs"},
      {replaced(json, R"("spread": )", R"("spread": -)"), "spread must be more than 0"},
      {"x,y\n1,2\n", "m: this is not a model file"}};
  for (const auto& [bytes, message] : cases) EXPECT_THAT(error_in(bytes), HasSubstr(message));
}

// Users keep their models: these files must load for good. See archive/README.md.
TEST(ModelFile, VersionOneStillPredictsTheSame) {
  const Table rows = read_table(archived("rows.csv"));
  const Table expected = read_table(archived("expected.csv"));
  for (const std::string extension : {".safetensors", ".json"}) {
    const Pipeline classifier = load_model(archived("classifier" + extension));
    const Predictions species = test::predictions_of(classifier, rows);
    const Predictions mass =
        test::predictions_of(load_model(archived("regressor" + extension)), rows);
    ASSERT_EQ(species.values.size(), expected.rows);
    for (size_t r = 0; r < expected.rows; ++r) {
      EXPECT_EQ(format_prediction(classifier.schema.target, species.values[r]),
                expected.columns[0].text(r));
      for (size_t c = 0; c < 3; ++c) {
        EXPECT_NEAR(species.probabilities(r, c), expected.columns[1 + c].number(r), 1e-5);
      }
      EXPECT_NEAR(mass.values[r], expected.columns[4].number(r), 0.01);
    }
  }
}

TEST(ModelFile, VersionTwoStillPredictsTheSame) { test::expect_archived_scores("robust", 3, "v2"); }

// Iris has a row twice, and that release split the two like any rows.
TEST(ModelFile, ATrainingOfVersionOneStillFindsItsRows) {
  const Table iris = read_table(test::source_path("examples/iris.csv"));
  const Pipeline loaded = load_model(archived("adam.checkpoint"));
  for (const Pipeline& own : {loaded, read_model(write_model(loaded, ModelFormat::json), "m")})
    EXPECT_THAT(same_training_set(own, iris, "").examples.groups, testing::IsEmpty());
}

}  // namespace
}  // namespace workings
