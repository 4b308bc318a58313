#include "fit/trust.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

std::string percent(double share) { return format_number(100 * std::abs(share), 2) + "%"; }

}  // namespace

Trust trust_from(Evidence evidence) {
  const std::string largest = formatted("{} {}", format_number(evidence.largest, 2), evidence.units);
  double factor = 1;
  std::string finding;
  if (const auto& trial = evidence.trial) {
    // One lucky trial proves little, and no fit reaches farther than its runs span.
    const double drift = std::max(std::abs(trial->error), evidence.tolerance / 8);
    const double reach =
        std::min(std::pow(std::max(trial->reach, 2.0), evidence.tolerance / drift), evidence.span);
    for (const double round : {3.0, 10.0, 30.0, 100.0}) factor = reach >= round ? round : factor;
    finding = formatted("the {} of its largest runs, held out, is off by about {}", evidence.predicted,
                        percent(trial->error));
    if (factor == 1) evidence.doubts.push_back(finding);
  }
  if (!evidence.doubts.empty())
    return {1, formatted("Do not trust it past its runs ({}): {}.", largest, join(evidence.doubts, "; "))};
  if (!evidence.trial)
    return {1, formatted("Untested past its runs ({}): they are too few to hold the largest out.", largest)};
  return {factor, formatted("Trust it to about {} times its largest run ({} {}): {}.", factor,
                            format_number(factor * evidence.largest, 2), evidence.units, finding)};
}

std::optional<std::string> doubt_about_misses(const std::vector<double>& errors) {
  const auto size = [](double error) { return std::abs(error); };
  const auto large = static_cast<std::size_t>(
      std::ranges::count_if(errors, [&](double error) { return size(error) > 0.05; }));
  if (large < 2 || 40 * large < errors.size()) return std::nullopt;
  return formatted("it misses {} of {} rows by over 5%, and one by {}", large, errors.size(),
                   percent(std::ranges::max(errors, {}, size)));
}

}  // namespace isoflop
