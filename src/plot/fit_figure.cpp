#include "plot/fit_figure.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/numbers.hpp"
#include "model/evaluator.hpp"

namespace isoflop::plot {
namespace {

using Member = double Run::*;
using Style = Series::Style;

Caption caption_of(Member member) {
  if (member == &Run::compute) return {"Training compute", "FLOP"};
  if (member == &Run::params) return {"Model size", "parameters"};
  return member == &Run::tokens ? Caption{"Training tokens", "tokens"} : Caption{"Loss", ""};
}

/// What tells runs apart by colour.
struct Shading {
  Caption caption;
  std::function<double(const Run&)> of;
};

/// Epochs if any run repeats data, or else size; nothing that is already the horizontal axis.
std::optional<Shading> shading_of(const Runs& runs, Member along) {
  if (std::ranges::any_of(runs.rows, [](const Run& run) { return run.tokens > run.unique_tokens; }))
    return Shading{{"Epochs", ""},
                   [](const Run& run) { return std::max(1.0, run.tokens / run.unique_tokens); }};
  const Member member = along == &Run::params ? &Run::tokens : &Run::params;
  if (std::isnan(runs.rows.front().*member)) return std::nullopt;
  return Shading{caption_of(member), member};
}

template <class Y>
Series dots(const std::vector<Run>& rows, Member x, Y y, const std::optional<Shading>& shading) {
  Series series{"", Style::dots, {}};
  for (const Run& run : rows) {
    series.points.push_back({run.*x, std::invoke(y, run)});
    if (shading) series.points.back().shade = shading->of(run);
  }
  return series;
}

/// A function over the range of some rows.
template <class Function>
Series curve(std::string title, const std::vector<Run>& rows, Member x, Function function) {
  constexpr int steps = 100;
  const auto [low, high] = std::ranges::minmax(rows, {}, x);
  Series series{std::move(title), Style::guide, {}};
  for (int step = 0; step <= steps; ++step) {
    const double at = low.*x * std::pow(high.*x / low.*x, static_cast<double>(step) / steps);
    series.points.push_back({at, function(at)});
  }
  return series;
}

Chart chart_of(std::string title, std::vector<Series> series, Member along, const Caption& up,
               const std::optional<Shading>& shading) {
  Chart chart;
  chart.title = std::move(title);
  chart.series = std::move(series);
  chart.fit_scales(caption_of(along), up);
  if (shading) chart.fit_colours(shading->caption);
  return chart;
}

std::string title_of(const Runs& runs) {
  return "The runs of " + std::filesystem::path(runs.input).filename().string();
}

template <class Predict>
Figure with_residuals(const Runs& runs, Member x, Series fitted, Predict predict) {
  const auto residual = [&](const Run& run) { return 100 * ((predict(run) / run.loss) - 1); };
  const auto shading = shading_of(runs, x);
  return {{chart_of("Runs and the fit", {dots(runs.rows, x, &Run::loss, shading), std::move(fitted)}, x,
                    caption_of(&Run::loss), shading),
           chart_of("Residuals",
                    {curve("a perfect fit", runs.rows, x, [](double /*at*/) { return 0.0; }),
                     dots(runs.rows, x, residual, shading)},
                    x, {"Predicted loss above observed (%)", "1"}, shading)},
          title_of(runs)};
}

/// Each budget's runs and parabola, in its own colour.
std::vector<Series> parabolas_of(const AllocationFit& fit) {
  std::vector<Series> series;
  for (std::size_t budget = 0; budget < fit.profiles.size(); ++budget) {
    const BudgetProfile& profile = fit.profiles[budget];
    const Run& best = fit.optima[budget];
    Series parabola = curve("", profile.runs, &Run::params, [&](double params) {
      return best.loss + (profile.curvature * std::pow(std::log(params / best.params), 2));
    });
    for (Series::Point& point : parabola.points) point.shade = best.compute;
    series.push_back(std::move(parabola));
    series.push_back(dots(profile.runs, &Run::params, &Run::loss,
                          Shading{{}, [&](const Run& /*run*/) { return best.compute; }}));
  }
  return series;
}

}  // namespace

Figure fit_figure(const Runs& runs, const LawFit& fit) {
  Evaluator law(fit.law);
  const auto frontier = [&](double compute) { return law.compute_optimal(compute).loss; };
  return with_residuals(
      runs, &Run::compute, curve("the law's best loss", runs.rows, &Run::compute, frontier),
      [&](const Run& run) { return fit.predicted[static_cast<std::size_t>(&run - runs.rows.data())]; });
}

Figure fit_figure(const Runs& runs, const PowerFit& fit, double Run::* against) {
  const auto value = [&](const char* estimate) { return estimate_named(fit.estimates, estimate).value; };
  const auto loss = [&](double x) {
    return value("floor") + (value("coefficient") * std::pow(x, -value("exponent")));
  };
  return with_residuals(runs, against, curve("the power law", runs.rows, against, loss),
                        [&](const Run& run) { return loss(run.*against); });
}

Figure fit_figure(const Runs& runs, const AllocationFit& fit) {
  const double exponent = estimate_named(fit.estimates, "size_exponent").value;
  const auto size = [&](double compute) {
    return estimate_named(fit.estimates, "size_coefficient").value * std::pow(compute, exponent);
  };
  const Shading by_budget{caption_of(&Run::compute), &Run::compute};
  const bool has_parabolas = !fit.profiles.empty();
  std::vector<Series> series =
      has_parabolas ? parabolas_of(fit) : std::vector{dots(runs.rows, &Run::params, &Run::loss, by_budget)};
  Series& minima = series.emplace_back(dots(fit.optima, &Run::params, &Run::loss, std::nullopt));
  minima.title = "best of a budget";
  minima.style = Style::optima;
  return {{chart_of(has_parabolas ? "IsoFLOP profiles" : "Runs and their envelope", std::move(series),
                    &Run::params, caption_of(&Run::loss), by_budget),
           chart_of("Best size",
                    {curve("grows as compute to the power " + format_number(exponent, 3), fit.optima,
                           &Run::compute, size),
                     dots(fit.optima, &Run::compute, &Run::params, by_budget)},
                    &Run::compute, caption_of(&Run::params), by_budget)},
          title_of(runs)};
}

}  // namespace isoflop::plot
