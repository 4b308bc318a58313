#include "reference/reference.hpp"

#include <algorithm>

#include "reference/bisect.hpp"
#include "reference/brute_force.hpp"
#include "reference/dual.hpp"
#include "reference/printed.hpp"

namespace isoflop::reference {
namespace {

Dual worth(Dual x, Dual fresh, double decay) {
  if (x.value <= fresh.value || decay == infinity) return x;
  if (decay == 0) return fresh;
  return fresh * (1 - decay * expm1((1 - x / fresh) / decay));
}

Dual size_part(const Case& c, Dual params, Dual seen) {
  const Constants& law = c.law;
  const Dual undiscounted = law.A * pow(params, -law.alpha);
  if (law.excess_decay == infinity) return undiscounted;
  // The size at which the excess begins can be outside a double's range, but its own term cannot.
  const Dual at_fresh = law.beta * law.B / law.alpha * pow(seen, -law.beta);
  if (undiscounted.value >= at_fresh.value) return undiscounted;
  const Dual ratio = min(1e100, pow(at_fresh / undiscounted, 1 / law.alpha));
  return at_fresh * pow(worth(ratio, 1, law.excess_decay), -law.alpha);
}

/// The loss is E + parts^gamma.
Dual parts(const Case& c, Dual params, Dual tokens) {
  const Dual seen = min(c.scenario.unique_tokens, tokens);
  return size_part(c, params, seen) +
         c.law.B * pow(worth(tokens, seen, c.scenario.repeat_decay), -c.law.beta);
}

Dual per_token(const Case& c, Dual params) {
  if (c.scenario.context == 0) return 6 * params;
  const Dual width = pow(params * c.aspect / 12, 1.0 / 3);
  return 6 * params * (1 + c.scenario.context / (12 * width));
}

Dual affordable_tokens(const Case& c, Dual params) {
  return min(c.token_cap(), c.scenario.goal / per_token(c, params) - c.scenario.inference_tokens / 3);
}

/// The fewest tokens that reach the target, with no cap; inf if none do.
double needed_tokens(const Case& c, double params) {
  const Constants& law = c.law;
  const double unique = c.scenario.unique_tokens;
  const double decay = c.scenario.repeat_decay;
  const double target = c.scenario.goal * (1 + target_slack);
  if (target <= law.E) return infinity;
  const double allowed = std::pow(target - law.E, 1 / law.gamma);
  const double room = allowed - size_part(c, params, std::min(unique, most_tokens)).value;
  if (room <= 0) return infinity;

  const double wanted = std::pow(law.B / room, 1 / law.beta);
  if (wanted > unique) {
    if (decay == infinity) return wanted;
    const double used = (wanted / unique - 1) / decay;
    return used < 1 ? unique * (1 - decay * std::log1p(-used)) : infinity;
  }
  if (law.excess_decay == infinity || wanted > most_tokens) return std::max(wanted, 1.0);

  // Short of one epoch, fewer tokens also mean a deeper discount on parameters.
  const auto falls_short = [&](double tokens) { return parts(c, params, tokens).value > allowed; };
  double low = std::max(wanted, 1.0);
  if (!falls_short(low)) return low;
  const double top = std::min(unique, most_tokens);
  double high = low;
  double factor = 1.001;
  while (high < top && falls_short(high)) {
    factor *= factor * factor;
    low = high;
    high = std::min(top, high * factor);
  }
  return bisect(low, high, falls_short).high;
}

/// Whether a larger model would reach the same loss for less.
bool is_too_small(const Case& c, double size, double tokens) {
  const Dual params(size, size);
  const Dual more_tokens(tokens, tokens);
  const auto cost = [&](Dual n, Dual d) { return per_token(c, n) * (d + c.scenario.inference_tokens / 3); };
  // Parameters lower the loss by more for each FLOP than tokens do.
  return parts(c, params, tokens).slope * cost(size, more_tokens).slope <
         parts(c, size, more_tokens).slope * cost(params, tokens).slope;
}

/// Whether the optimum lies at a larger size.
bool larger_is_better(const Case& c, double size) {
  const Dual params(size, size);
  if (c.question == Question::budget) {
    const Dual tokens = affordable_tokens(c, params);
    return tokens.value >= 1 && parts(c, params, tokens).slope < 0;
  }
  const double tokens = needed_tokens(c, size);
  if (tokens > c.token_cap()) return true;
  if (tokens <= 1) return false;
  return is_too_small(c, size, tokens);
}

Run with_tokens(const Case& c, double params, double tokens) {
  if (!(tokens >= 1 && tokens <= c.token_cap())) return {};
  const double cost = c.flop_per_token(params) * (tokens + c.scenario.inference_tokens / 3);
  return {params, tokens, c.question == Question::budget ? c.loss(params, tokens) : cost};
}

/// When serving takes nearly everything, one bit of the size spans a wide range of tokens, so those are
/// searched in their own right. The result stands if it still meets the budget or the target.
Run with_tokens_resolved(const Case& c, const Run& run) {
  if (!(run.tokens < 1e-5 * c.scenario.inference_tokens)) return run;
  const auto too_few = [&](double tokens) { return !is_too_small(c, run.params, tokens); };
  const double cap = c.token_cap();
  const double tokens = too_few(cap) ? cap : bisect(1, cap, too_few).low;
  const double met = c.question == Question::budget
                         ? c.flop_per_token(run.params) * (tokens + c.scenario.inference_tokens / 3)
                         : c.loss(run.params, tokens);
  return std::abs((met / c.scenario.goal) - 1) < 2e-13 ? with_tokens(c, run.params, tokens) : run;
}

/// The hint only says where to look first: the slopes on either side of it must still agree.
std::optional<Interval> bracket_of_hint(const Case& c) {
  for (const double reach : {1e-7, 1e-4}) {
    const Interval near{c.hint * (1 - reach), c.hint * (1 + reach)};
    if (near.low > c.ends.low && near.high < c.ends.high && larger_is_better(c, near.low) &&
        !larger_is_better(c, near.high))
      return near;
  }
  return std::nullopt;
}

Run least_run(const Case& c, double resolution) {
  const auto grows = [&](double size) { return larger_is_better(c, size); };
  if (!c.listed.empty()) {
    const auto above = std::ranges::partition_point(c.listed, grows);
    const Run lower = above == c.listed.begin() ? Run{} : c.run(*(above - 1));
    const Run upper = above == c.listed.end() ? Run{} : c.run(*above);
    return lower.objective <= upper.objective ? lower : upper;
  }
  std::optional<Interval> bracket = bracket_of_hint(c);
  if (!bracket && !grows(c.ends.low)) return c.run(c.ends.low);
  if (!bracket && grows(c.ends.high)) return c.run(c.ends.high);
  if (!bracket) bracket = bisect(c.ends.low, c.ends.high, grows, 1e-4);
  // The tokens must be as fine as the size, and they move faster by the inverse of training's share.
  const double spare =
      c.question == Question::budget ? 1 - (c.serving_flop(bracket->high) / c.scenario.goal) : 0;
  const auto [low, high] = bisect(bracket->low, bracket->high, grows, resolution * std::max(spare, 0.0));
  if (c.question == Question::budget) return with_tokens_resolved(c, c.run(low));
  // The optimum is on the cap if a size that is smaller by one bit would need more.
  const Run run = c.run(high);
  const bool capped = needed_tokens(c, low) > c.token_cap() && run.tokens > 0.999 * c.token_cap();
  return capped ? with_tokens(c, high, c.token_cap()) : with_tokens_resolved(c, run);
}

/// The smallest or the largest size whose objective is at most `limit`, as that of `inside` is.
double farthest(const Case& c, double inside, double limit, bool upward) {
  const auto is_low = [&](double size) {
    const bool within = c.run(size).objective <= limit;
    return upward ? size <= inside || within : size < inside && !within;
  };
  if (!c.listed.empty()) {
    const auto above = std::ranges::partition_point(c.listed, is_low);
    return upward ? *(above - 1) : *above;
  }
  if (upward) return is_low(c.ends.high) ? c.ends.high : bisect(inside, c.ends.high, is_low).low;
  return is_low(c.ends.low) ? bisect(c.ends.low, inside, is_low).high : c.ends.low;
}

/// A convex law's case, with the sizes that do not fit in memory left out. The smallest always stays.
Case within_memory(Case c) {
  if (c.most_params() >= c.ends.high) return c;
  c.ends.high = std::max(c.ends.low, c.most_params());
  if (c.listed.empty()) return c;
  c.listed = {c.listed.begin(), std::ranges::upper_bound(c.listed, c.ends.high)};
  c.ends.high = c.listed.back();
  return c;
}

Printed printed(const Case& c, double params) {
  Printed law(*c.searched, c.law, c.combination);
  law.set_size(params);
  return law;
}

/// Whether memory stops a model from growing.
bool fills_memory(const Case& c, double params) {
  const auto next = std::ranges::upper_bound(c.listed, params);
  if (next != c.listed.end()) return c.total_params(*next) > c.most_params();
  return c.total_params(params) * (1 + 1e-8) > c.most_params();
}

Optimum searched_optimum(Case c) {
  const std::vector<Run> optima = brute_force_optima(c);
  if (optima.empty()) return {};
  const Run& best = optima.front();
  c.combination = best.combination;
  const bool has_rival = std::ranges::any_of(optima, [&](const Run& other) {
    return other.objective <= best.objective * (1 + 1e-6) &&
           (other.combination != best.combination || std::abs(std::log(other.params / best.params)) > 1e-6 ||
            std::abs(std::log(other.tokens / best.tokens)) > 1e-6);
  });
  return {best, c.loss(best.params, best.tokens), c.status_of(best), infinity, has_rival};
}

}  // namespace

double Case::loss(double params, double tokens) const {
  if (searched != nullptr)
    return printed(*this, params).loss(tokens, scenario.unique_tokens, scenario.repeat_decay);
  const double sum = parts(*this, params, tokens).value;
  return law.E + (law.gamma == 1 ? sum : std::pow(sum, law.gamma));
}

double Case::attention_factor(double params) const { return per_token(*this, params).value / (6 * params); }

double Case::flop_per_token(double params) const {
  if (searched == nullptr) return per_token(*this, params).value;
  return printed(*this, params).train_flop_per_token() * attention_factor(params);
}

double Case::serving_flop(double params) const {
  if (searched == nullptr) return flop_per_token(params) * scenario.inference_tokens / 3;
  return printed(*this, params).serve_flop_per_token() * attention_factor(params) * scenario.inference_tokens;
}

double Case::total_params(double params) const {
  return searched == nullptr ? params : printed(*this, params).total_params();
}

std::size_t Case::combinations() const {
  return searched != nullptr && searched->family == Family::formula ? searched->form->combinations() : 1;
}

double Case::token_cap() const {
  const bool discounts =
      searched == nullptr || (searched->family == Family::formula && !searched->form->uses_unique);
  const double epochs =
      discounts && scenario.repeat_decay == 0 ? std::min(scenario.max_epochs, 1.0) : scenario.max_epochs;
  return std::min(scenario.unique_tokens * epochs, most_tokens);
}

Run Case::run(double params) const {  // NOLINT(misc-no-recursion)
  if (training_only && scenario.inference_tokens > 0) {
    Case unserved = *this;
    unserved.scenario.inference_tokens = 0;
    return unserved.run(params);
  }
  if (searched != nullptr) return brute_force_run(*this, params);
  if (params > most_params()) return {};
  return with_tokens(
      *this, params,
      question == Question::budget ? affordable_tokens(*this, params).value : needed_tokens(*this, params));
}

int Case::status_of(const Run& run) const {
  const double ratio = run.tokens / run.params;
  const bool unreliable = ratio < fewest_reliable_tokens_per_param * (1 - token_slack) ||
                          ratio > most_reliable_tokens_per_param * (1 + token_slack) ||
                          run.tokens > scenario.unique_tokens * most_reliable_epochs * (1 + token_slack);
  const bool capped = run.tokens >= token_cap() * (1 - token_slack);
  const bool largest =
      run.params >= ends.high || (scenario.max_memory < infinity && fills_memory(*this, run.params));
  const bool stops_short = searched != nullptr && question == Question::budget && !capped &&
                           (flop_per_token(run.params) * run.tokens) + serving_flop(run.params) <
                               scenario.goal * (1 - unspent_slack);
  return (capped ? status::token_cap : 0) | (run.params <= ends.low ? status::smallest_size : 0) |
         (largest ? status::largest_size : 0) | (unreliable ? status::unreliable : 0) |
         (stops_short ? status::overfits : 0);
}

Optimum Case::solve(double resolution) const {  // NOLINT(misc-no-recursion)
  if (training_only && scenario.inference_tokens > 0) return solve_within_training();
  if (searched != nullptr) return searched_optimum(*this);
  const Case fitting = within_memory(*this);
  Run best = least_run(fitting, resolution);
  if (!best.feasible() || best.params > most_params()) return {};
  const double gain =
      question == Question::budget ? 1 - (loss(1.01 * best.params, best.tokens) / best.objective) : infinity;
  // Beside a kink the gain is no finer than the size, and a saturated size hangs on the last digits of the
  // loss.
  if (resolution > 0 && gain < negligible_gain + (10 * resolution)) return solve();
  const bool saturated = gain < negligible_gain;
  if (saturated) best = run(farthest(fitting, best.params, best.objective * (1 + negligible_gain), false));
  const double its_loss = question == Question::budget ? best.objective : loss(best.params, best.tokens);
  return {best, its_loss, status_of(best) | (saturated ? status::saturated : 0), gain};
}

double Case::training_of(const Run& run) const {
  Case chosen = *this;
  chosen.combination = run.combination;
  return run.feasible() ? chosen.flop_per_token(run.params) * run.tokens : not_a_number;
}

double Case::cost_of(const Run& run) const {
  Case chosen = *this;
  chosen.combination = run.combination;
  return run.feasible() ? training_of(run) + chosen.serving_flop(run.params) : not_a_number;
}

double Case::end_of_band(const Optimum& optimum, double within, bool within_is_loss, bool upward) const {
  Case whole = *this;
  whole.training_only = false;
  double limit = question == Question::budget ? optimum.objective + within : optimum.objective * (1 + within);
  if (question == Question::budget && !within_is_loss) {
    whole.scenario.goal = cost_of(optimum) * (1 - within);
    limit = std::clamp(whole.solve().objective, optimum.objective, 1e300);
    if (!listed.empty()) limit *= 1 + 1e-12;  // A capped size can have exactly that loss.
  }
  whole.scenario.goal = training_only && scenario.inference_tokens > 0 ? cost_of(optimum) : scenario.goal;
  return searched != nullptr ? brute_force_band(whole, optimum.params, limit, upward)
                             : farthest(within_memory(whole), optimum.params, limit, upward);
}

Case fresh_case(const Constants& constants, const Law* searched) {
  Case fresh{constants, Question::budget, {}, 1, {}, {}, searched};
  fresh.scenario.unique_tokens = fresh.scenario.max_epochs = fresh.scenario.max_memory = infinity;
  fresh.scenario.repeat_decay = constants.repeat_decay;
  return fresh;
}

double matched_loss(const Case& fresh, double params, double tokens) {
  if (!std::isnan(tokens)) return fresh.loss(params, tokens);
  if (fresh.searched == nullptr)
    return fresh.loss(
        params, bisect(1, most_tokens, [&](double more) { return !is_too_small(fresh, params, more); }).low);
  const auto too_few = [&](double some) {
    const auto at_same_cost = [&](double size) {
      return fresh.loss(size, some * fresh.flop_per_token(params) / fresh.flop_per_token(size));
    };
    return !(at_same_cost(params * 1.0001) < at_same_cost(params / 1.0001));
  };
  double enough = 2;
  while (enough < most_tokens && too_few(enough)) enough *= 2;
  return fresh.loss(params, bisect(enough / 2, enough, too_few).low);
}

double quantile(std::span<const double> sorted, double fraction) {
  if (sorted.empty()) return not_a_number;
  const double rank = fraction * static_cast<double>(sorted.size() - 1);
  const double below = sorted[static_cast<std::size_t>(std::floor(rank))];
  const double above = sorted[static_cast<std::size_t>(std::ceil(rank))];
  return below == above ? below : below + ((above - below) * (rank - std::floor(rank)));
}

}  // namespace isoflop::reference
