// Times the C++ API without start-up, to results in host memory, and prints one JSON object.
//
//     isoflop-bench sweep backend=cuda compute=1e19:1e27:64 no-refine=true
//     isoflop-bench sweep compute=1e25 rows=4e6

#include <cmath>
#include <deque>

#include "base/json.hpp"
#include "base/random.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "isoflop/fit.hpp"
#include "isoflop/plan.hpp"
#include "isoflop/sweep.hpp"
#include "isoflop/verify.hpp"

namespace isoflop {
namespace {

std::string take(Settings& settings, const std::string& name, const std::string& otherwise) {
  const auto setting = settings.extract(name);
  return setting ? setting.mapped() : otherwise;
}

double finite_mean(std::span<const float> values) {
  double sum = 0;
  double count = 0;
  for (const float value : values) {
    if (!std::isfinite(value)) continue;
    sum += value;
    ++count;
  }
  return sum / count;
}

/// Scenarios that are on no grid, each value drawn evenly by ratio.
SweepResults solve_random_rows(const Study& study, std::size_t count, const SweepOptions& options) {
  RandomStream random(0);
  std::deque<std::vector<double>> columns;
  const auto column = [&](double low, double high) {
    std::vector<double>& values = columns.emplace_back(count);
    for (double& value : values) value = low * std::pow(high / low, random.uniform());
    return Column{values.data()};
  };
  Rows rows{count};
  rows.scenario.goal = column(1e19, 1e27);
  rows.scenario.unique_tokens = column(1e10, 1e14);
  rows.scenario.max_epochs = column(1, 64);
  rows.scenario.inference_tokens = column(1e9, 1e14);
  return solve(study, rows, options);
}

Json time_sweep(Settings settings) {
  const auto rows = static_cast<std::size_t>(std::stod(take(settings, "rows", "0")));
  SweepOptions options;
  options.backend = take(settings, "backend", "cpu");
  options.simd = take(settings, "simd", "");
  if (const std::string device = take(settings, "devices", ""); !device.empty())
    options.devices = {std::stoi(device)};
  const Study study = make_study(settings);
  const SweepResults results =
      rows > 0 ? solve_random_rows(study, rows, options) : sweep_in_memory(study, options);
  const SweepSummary& summary = results.summary;
  Json json{{"seconds", summary.seconds},
            {"device", summary.device},
            {"scenarios", summary.scenarios},
            {"cells", summary.scenarios * study.params.size()}};
  for (const char* name : {"best_loss", "total_compute", "best_loss_quantile"}) {
    if (results.variables.contains(name) && rows == 0)
      json["mean_" + std::string(name)] = finite_mean(results.variables.at(name).floats());
  }
  return json;
}

Json time_job(const std::string& job, const Settings& settings) {
  if (job == "sweep") return time_sweep(settings);
  const Stopwatch stopwatch;
  Json json;
  if (job == "plan") {
    json["best_loss"] = plan(make_study(settings)).front().best.loss;
  } else if (job == "fit") {
    json["objective"] = fit_law(read_runs(settings.at("runs"))).objective;
  } else if (job == "verify") {
    json["passed"] = verify(settings.at("cube")).passed();
  } else {
    reject("{} is not a job; choose sweep, plan, fit or verify", in_quotes(job));
  }
  json["seconds"] = stopwatch.seconds();
  return json;
}

/// The best of a few runs after the first, which pays for start-up.
Json best_run(std::span<char*> arguments) {
  if (arguments.empty()) reject("usage: isoflop-bench JOB [name=value]...");
  Settings settings;
  for (const std::string argument : arguments.subspan(1)) {
    const std::size_t equals = argument.find('=');
    settings[argument.substr(0, equals)] = equals == std::string::npos ? "true" : argument.substr(equals + 1);
  }
  time_job(arguments[0], settings);
  Json best;
  const Stopwatch stopwatch;
  for (int run = 0; run < 2 || (run < 20 && stopwatch.seconds() < 0.5); ++run) {
    const Json timed = time_job(arguments[0], settings);
    if (run == 0 || timed["seconds"] < best["seconds"]) best = timed;
  }
  return best;
}

}  // namespace
}  // namespace isoflop

int main(int argc, char** argv) try {
  fmt::print("{}\n", isoflop::json_text(
                         isoflop::best_run(std::span(argv, static_cast<std::size_t>(argc)).subspan(1))));
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "isoflop-bench: %s\n", error.what()));
  return 1;
}
