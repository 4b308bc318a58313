#pragma once

// Finds the token count at which a FLOP buys as much in parameters as in tokens. Both questions have
// their optimum there. The unknown is D rather than N because heavy serving makes D a small difference
// of large numbers in terms of N, while N is always well conditioned in terms of D.

#include "formulas/loss.hpp"

namespace isoflop::kernels {

template <class Real>
struct Imbalance {
  Real gap;    ///< lg(marginal gain of parameters / that of tokens). It rises with D, and cannot underflow.
  Real slope;  ///< d gap / d lg D
};

template <class Ask, class Real>
ISOFLOP_FN Imbalance<Real> imbalance(const Problem<Real>& p, Features features, const Real& tokens) {
  const LawTerms<Real>& law = p.law;
  const Worth<Real> data = worth(tokens, p.repeats);
  const Real log_worth = lg(data.value);
  const Real load = tokens + p.served;
  const Real log_load = lg(load);
  const Real log_size = Ask::log_size_for(p, features, log_worth, log_load);
  const Real training_share = tokens * reciprocal(load);
  const Real steepness = select(tokens > p.repeats.fresh, tokens * p.repeats.rate * Real(ln2), Real(0));
  const Real data_power = law.beta + Real(1);

  Real gap = mul_add(data_power, log_worth, mul_add(-law.alpha, log_size, law.log_balance)) -
             (data.log_fade + log_load);
  Real by_tokens =
      mul_add(data_power, data.fade * tokens * reciprocal(data.value), steepness - training_share);
  Real by_size = law.alpha;  // −∂gap/∂ lg N
  Real balanced_exchange = training_share;

  if (features.excess) {
    const Real log_ratio = log_size - log_fresh_size(p, log_worth);
    const Excess<Real> excess = excess_of(law, log_ratio);
    const Real used = excess.elasticity();
    const Real unused = Real(1) - used;
    const Real used_slope = unused - excess.ratio * law.excess_rate * Real(ln2);
    // Within the first epoch, more tokens also lift the discount on parameters.
    const Real coupling = select(tokens <= p.unique, law.fresh_power, Real(0));
    const Real weight = coupling * pow2(-law.alpha * excess.log_worth);
    const Real lift = mul_add(weight, unused, Real(1));
    const Real change =
        (law.alpha + Real(1)) * (excess.log_ratio - excess.log_worth) + excess.worth.log_fade - lg(lift);
    const Real change_slope = law.alpha * unused + used_slope +
                              weight * used * (law.alpha * unused + used_slope) * reciprocal(lift);
    const auto in_excess = log_ratio > Real(0);
    gap = select(in_excess, gap + change, gap);
    by_size = select(in_excess, by_size - change_slope, by_size);
    by_tokens = select(in_excess, by_tokens - change_slope * coupling, by_tokens);
  }
  if (features.attention) {
    const Real dense_share = reciprocal(attention_factor(p, pow2(log_size * Real(-1.0 / 3))));
    const Real cost_elasticity = (dense_share + Real(2)) * Real(1.0 / 3);
    const Real inverse = reciprocal(cost_elasticity);
    gap = gap - lg(cost_elasticity);
    by_size = mul_add(dense_share * (Real(1) - dense_share), inverse * Real(1.0 / 9), by_size);
    balanced_exchange = balanced_exchange * inverse;
  }
  return {gap, mul_add(by_size, Ask::exchange_rate(balanced_exchange, gap), by_tokens)};
}

/// Newton's method inside a bracket, from `start`. Returns `fewest` or `most` exactly if the root lies
/// beyond it. A lane stops once its step is under `last_step`, and its error is then about the square of
/// that.
template <class Ask, class Real>
ISOFLOP_STAGE Real balance(const Problem<Real>& p, Features features, const Real& fewest, const Real& most,
                           const Real& start, double last_step) {
  constexpr double hair = is_single<Real> ? 1e-6 : 1e-13;
  constexpr int newton_rounds = 8;
  constexpr int most_rounds = is_single<Real> ? newton_rounds : 160;
  // The excess discount has kinks all over, at which Newton's method is only of first order.
  const Real kink_step = Real(is_single<Real> ? last_step : 1e-10);
  const Real smooth_step = features.excess ? kink_step : Real(last_step);

  Real low = fewest * Real(1 - hair);
  Real high = most * Real(1 + hair);
  Real tokens = between(start, fewest, most);
  auto open = fewest <= most;
  for (int round = 0; round < most_rounds && any(open); ++round) {
    const auto [gap, slope] = imbalance<Ask>(p, features, tokens);
    const auto too_many = gap > Real(0);
    high = select(too_many, tokens, high);
    low = select(too_many, low, tokens);

    // (2 − s) / (2 + s) is exp(−s) to third order.
    const Real pull = between(gap * Real(ln2 / 2), slope * Real(-0.75), slope * Real(0.75));
    Real next = between(tokens * (slope - pull) * reciprocal(slope + pull), fewest, most);

    const auto crosses_kink =
        lesser(tokens, next) <= p.repeats.fresh && greater(tokens, next) > p.repeats.fresh;
    auto settled = magnitude(gap) < select(crosses_kink, kink_step, smooth_step) * lesser(slope, Real(1));
    if (features.excess) {
      // So steep that rounding hides the root.
      settled = settled || (magnitude(gap) < Real(1e-3) && magnitude(gap) < slope * Real(hair));
      // The gap jumps at D = U, so try both sides before crossing.
      const Real beyond = p.unique * Real(1 + hair);
      next = select(tokens > beyond, greater(next, beyond),
                    select(tokens > p.unique, greater(next, p.unique), next));
      next = select(tokens < p.unique, lesser(next, p.unique),
                    select(tokens < beyond, lesser(next, beyond), next));
    }

    const auto closed = high <= low * Real(1 + 4 * hair);
    const auto astray = open && !settled && !closed;
    const auto bisect =
        round >= newton_rounds && round % 2 == 0 ? astray : astray && !(next > low && next < high);
    if (any(bisect)) next = select(bisect, square_root(low) * square_root(high), next);
    tokens = select(open, select(closed, lesser(high, most), next), tokens);
    open = astray;
  }
  return tokens;
}

/// Goes most of the way from a nearby size in float32, where a step costs a third as much.
template <class Ask, class Real>
ISOFLOP_FN Real rough_balance(const Problem<Real>& exact, Features features, const Real& fewest,
                              const Real& most, const Real& nearby_size) {
  const auto p = narrow(exact);
  const Real top = lesser(most, Real(1e36));
  const auto high = narrow(top);
  const auto low = narrow(lesser(fewest, top));
  const auto start = Ask::tokens_for(p, features, size_of(narrow(nearby_size), features));
  const Real tokens = widen(balance<Ask>(p, features, low, high, start, 5e-3));
  // Rounding must not pull an answer off an end of the bracket.
  return select(tokens < widen(high), select(tokens > widen(low), tokens, fewest), top);
}

}  // namespace isoflop::kernels
