#include "families/options.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace workings {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Options, AreSpeltBackAsTheyWereTyped) {
  const OptionValues typed{{"hidden", "8,4"},    {"batch", "full"},      {"lr", "0.05"},
                           {"delimiter", "tab"}, {"drop", "a,\"b,c\""},  {"refit", "true"},
                           {"scale", "minmax"},  {"activation", "tanh"}, {"seed", "7"}};
  const TrainOptions options = parse_options(typed);
  EXPECT_THAT(std::get<NetworkOptions>(options.family).hidden, ElementsAre(8, 4));
  EXPECT_THAT(options.columns.drop, ElementsAre("a", "b,c"));
  EXPECT_EQ(std::get<NetworkOptions>(options.family).rate, 0.05);
  EXPECT_EQ(options.read.delimiter->character, '\t');
  EXPECT_THAT(format_options(options), testing::IsSupersetOf(typed));
  EXPECT_TRUE(std::get<NetworkOptions>(parse_options({{"hidden", "0"}}).family).hidden.empty());
}

TEST(Options, BadValuesAndContradictionsAreUsageErrors) {
  const std::pair<OptionValues, const char*> cases[] = {
      {{{"epochs", "-1"}}, "--epochs: '-1' is not a whole number"},
      {{{"epochs", "1.5"}}, "--epochs: '1.5' is not a whole number"},
      {{{"epochs", "0"}}, "--epochs must be more than 0"},
      {{{"batch", "0"}}, "--batch must be more than 0"},
      {{{"lr", "nan"}}, "--lr: 'nan' is not a number"},
      {{{"lr", "0"}}, "--lr must be more than 0"},
      {{{"hidden", "8,0"}}, "--hidden: a width must be from 1"},
      {{{"holdout", "1"}}, "--holdout must be less than 1"},
      {{{"scale", "z"}}, "'z' is not one of robust, zscore, minmax, none"},
      {{{"delimiter", "ab"}}, "--delimiter: give one character"},
      {{{"colour", "red"}}, "there is no option 'colour'"},
      {{{"header", "true"}, {"no-header", "true"}}, "--header cannot go with --no-header"},
      {{{"optimizer", "lbfgs"}, {"lr", "1"}}, "--optimizer lbfgs does not take --lr"},
      {{{"optimizer", "sgd"}, {"epsilon-in-root", "true"}}, "does not take --epsilon-in-root"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(error_of<UsageError>([&] { parse_options(fault.first); }), HasSubstr(fault.second));
  }
  const OptionValues settled{{"hidden", "4"}};
  EXPECT_THAT(error_of<UsageError>([&] { parse_options(settled, true); }),
              HasSubstr("--hidden cannot go with --from"));
}

TEST(Options, EveryKindRecordsWhatItTakesAndRefusesTheRest) {
  for (const Kind& kind : all_kinds()) {
    SCOPED_TRACE(kind.name);
    const OptionValues recorded = format_options(parse_options({{"model", kind.name}}));
    EXPECT_EQ(format_options(parse_options(recorded)), recorded);
    for (const Option& option : all_options()) {
      if (takes_option(kind, option.name)) continue;
      EXPECT_THAT(error_of<UsageError>([&] {
                    parse_options({{"model", kind.name}, {option.name, "1"}});
                  }),
                  HasSubstr("--model " + kind.name + " does not take --" + option.name));
    }
  }
}

TEST(Options, ASharedNameSetsEachFamilysOwnField) {
  const auto boost =
      std::get<TreeEnsembleOptions>(parse_options({{"model", "boost"}, {"lr", "0.3"}}).family);
  EXPECT_EQ(boost.rate, 0.3);
  EXPECT_EQ(boost.l2, 1);
  EXPECT_EQ(std::get<LinearOptions>(parse_options({{"model", "linear"}}).family).l2, std::nullopt);
  EXPECT_EQ(std::get<KmeansOptions>(parse_options({{"model", "kmeans"}, {"tol", "0.5"}}).family)
                .tolerance,
            0.5);
}

TEST(Options, EachOneOnTheCommandLineHasItsHelp) {
  for (const Option& option : all_options())
    EXPECT_EQ(option.help.empty(), option.group == OptionGroup::hidden) << option.name;
}

}  // namespace
}  // namespace workings
