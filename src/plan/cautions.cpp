#include "plan/cautions.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/family.hpp"

namespace isoflop {

std::optional<std::string> compute_caution(const Law& law) {
  if (!law.fitted || !law.fitted->compute_over_6nd) return std::nullopt;
  const std::string low = format_number(law.fitted->compute_over_6nd->low, 3);
  const std::string high = format_number(law.fitted->compute_over_6nd->high, 3);
  return formatted(
      "Compute here is 6ND. The table that {} was fitted to counts {} times as much, so divide a "
      "budget in its units by that.",
      law.name, low == high ? low : low + " to " + high);
}

std::vector<std::string> cautions_for(const Solution& solution, const Law& law) {
  std::vector<std::string> cautions;
  if (!solution.feasible()) return cautions;
  if (law.fitted) {
    std::vector<std::string> beyond;
    const auto compare = [&](double value, Interval fitted, const char* what) {
      const double times = times_outside(fitted, value);
      if (!(times > near_enough_to_fitted)) return;
      beyond.push_back(value > fitted.high ? formatted("{} times the most {}", format_rough(times), what)
                                           : formatted("1/{} of the least {}", format_rough(times), what));
    };
    compare(solution.training_compute, law.fitted->compute, "compute");
    compare(solution.params, law.fitted->params, "parameters");
    compare(solution.tokens, law.fitted->tokens, "tokens");
    if (!beyond.empty())
      cautions.push_back(formatted("This extrapolates: against the runs that {} was fitted on, it has {}.",
                                   law.name, join(beyond)));
  }
  if (!law.caution.empty()) cautions.push_back(law.caution);
  if (const auto caution = compute_caution(law)) cautions.push_back(*caution);
  if ((solution.status & status::unreliable) != 0) {
    cautions.push_back(
        formatted("Unreliable: these laws are known to mislead outside {} to {} tokens per parameter, or "
                  "past {} epochs.",
                  fewest_reliable_tokens_per_param, format_grouped(most_reliable_tokens_per_param),
                  most_reliable_epochs));
  }
  if ((solution.status & status::saturated) != 0) {
    cautions.emplace_back(
        "Saturated: on this data a larger model gains next to nothing, so this is the smallest one that "
        "reaches the least loss.");
  }
  if ((solution.status & status::overfits) != 0)
    cautions.emplace_back(
        "Overfits: under this law more tokens would not lower the loss, so this plan leaves part of its "
        "budget unspent.");
  return cautions;
}

}  // namespace isoflop
