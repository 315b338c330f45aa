// `compare` and the report, for AutoClassifier and AutoRegressor.
#include <nlohmann/json.hpp>

#include "render/render.h"
#include "samples.h"
#include "waiting.h"
#include "workflow/report.h"
#include "workflow/selection/exchange.h"
#include "workflow/summary.h"

namespace workings::python {
namespace {

using Parts = std::vector<nb::bytes>;

// Like any estimator, it uses every column, and infers no groups or times from them.
CompareOptions options_for(const ArrayTable& made, const ArrayData& data, OptionValues values) {
  values["target"] = made.target;
  values["task"] = name_of(data.classes.empty() ? Task::regression : Task::classification);
  values["keep-all"] = "true";
  if (const OptionText names = format_value(made.categorical)) values["categorical"] = *names;
  values["group"] = made.group.value_or(no_column);
  values["time"] = made.time.value_or(no_column);
  // The times only order the rows, and `predict` does not get them.
  if (made.time) values["drop"] = *made.time;
  return parse_compare_options(std::move(values));
}

// `spread(candidates, sample size, seconds)` gives what fit_one gives for each.
Workers workers_from(nb::handle spread, size_t count) {
  return {count, [spread](const Workers::Job& job) {
            const nb::gil_scoped_acquire acquire;
            std::vector<std::optional<FittedCandidate>> results;
            for (const nb::handle own : spread(job.candidates, job.sample_size, job.seconds)) {
              std::vector<std::string> parts;
              for (const nb::bytes& part : nb::cast<Parts>(own))
                parts.emplace_back(part.c_str(), part.size());
              results.push_back(parts.empty() ? std::nullopt
                                              : std::optional(read_fitted_candidate(parts)));
            }
            return results;
          }};
}

// The model, the JSON that the command line prints, and the ranking for a later report.
std::tuple<Pipeline, std::string, std::string> compare_data(const FitData& data,
                                                            const OptionValues& values,
                                                            nb::handle spread, size_t workers,
                                                            size_t threads, nb::handle bar,
                                                            nb::handle messages) {
  const Stopwatch clock;
  const ArrayData arrays = data.borrow();
  std::tuple<Pipeline, std::string, std::string> result;
  with_messages(messages, [&](Notes& notes) {
    wait_for(threads, bar, [&](const ProgressListener& listener) {
      const ArrayTable made = as_table(arrays);
      const CompareRequest request{
          made.table, options_for(made, arrays, values), nullptr, clock, listener,
          false,      workers_from(spread, workers)};
      const Comparison found = compare(request, notes);
      result = {found.best.pipeline, compact_json(comparison_json(request, found)),
                compact_json(write_ranking(found.ranking))};
    });
  });
  return result;
}

// A worker's part. It is empty if the candidate fails.
Parts fit_one(const FitData& data, const OptionValues& values, const OptionValues& candidate,
              size_t sample_size, double seconds, size_t threads) {
  const Stopwatch clock;
  const ArrayData arrays = data.borrow();
  std::vector<std::string> parts;
  wait_for(threads, nb::none(), [&](const ProgressListener& listener) {
    try {
      const ArrayTable made = as_table(arrays);
      CompareOptions options = options_for(made, arrays, values);
      options.sample = sample_size;
      Notes repeated;
      const Contest contest(made.table, options, repeated);
      const double left = seconds - clock.seconds();
      parts = write_fitted_candidate(fit_candidate(contest, candidate, {left, left}, listener));
    } catch (const OutOfTime&) {
      parts.clear();
    } catch (const Error&) {
      parts.clear();
    }
  });
  Parts result;
  for (const std::string& part : parts) result.emplace_back(part.data(), part.size());
  return result;
}

std::string report_on(const Pipeline& pipeline, const FitData& data,
                      const std::optional<std::string>& ranking, const std::string& lang,
                      size_t threads, nb::handle messages) {
  const ArrayData arrays = data.borrow();
  std::string page;
  with_messages(messages, [&](Notes& notes) {
    wait_for(threads, nb::none(), [&](const ProgressListener&) {
      std::optional<Ranking> ranked;
      if (ranking) ranked = read_ranking({parse_json(*ranking, "ranking"), "ranking"});
      const Report report =
          make_report(pipeline, as_table(arrays).table, ranked ? &*ranked : nullptr, notes);
      page = report_html(report, parse_option<Language>("lang", lang));
    });
  });
  return page;
}

}  // namespace

void bind_comparison(nb::module_& module) {
  module.def("compare", compare_data, nb::arg("data"), nb::arg("options"), nb::arg("spread"),
             nb::arg("workers"), nb::arg("threads"), nb::arg("bar").none(), nb::arg("messages"));
  module.def("fit_candidate", fit_one);
  module.def("report", report_on, nb::arg("model"), nb::arg("data"), nb::arg("ranking").none(),
             nb::arg("lang"), nb::arg("threads"), nb::arg("messages"));
}

}  // namespace workings::python
