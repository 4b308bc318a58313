#pragma once

// The optimum with its status, and everything that is reported about it.

#include "formulas/refine.hpp"

namespace isoflop::kernels {

template <class Real>
struct Answer {
  Point<Real> point;  ///< Size and tokens are NaN if the scenario is infeasible.
  Real loss;
  Real status;
};

template <class Real>
ISOFLOP_FN Real loss_of_model(const Problem<Real>& p, Features features, const Real& size,
                              const Real& tokens) {
  // A repeat_decay of 0 acts through the cap.
  return loss_of_terms(p.law, features,
                       terms_of(p, features, size_of(size, features), data_of(p, lesser(tokens, p.cap))));
}

/// What a model's loss depends on, besides its size and tokens.
template <class Real>
ISOFLOP_FN Problem<Real> problem_of_data(const LawTerms<Real>& law, Features features,
                                         const Real& unique_tokens, const Real& repeat_decay) {
  ScenarioOf<Real> data = make_scenario([](int /*axis*/) { return Real(1); });
  data.unique_tokens = unique_tokens;
  data.max_epochs = Real(infinity);
  data.repeat_decay = repeat_decay;
  return make_problem<Question::budget>(law, data, features, 0);
}

template <class Real>
ISOFLOP_FN auto is_unreliable(const Real& size, const Real& tokens, const Real& unique) {
  return tokens < size * Real(fewest_reliable_tokens_per_param * (1 - token_slack)) ||
         tokens > size * Real(most_reliable_tokens_per_param * (1 + token_slack)) ||
         tokens > unique * Real(most_reliable_epochs * (1 + token_slack));
}

/// The status bits that follow from a model's size and tokens.
template <class Real, class Mask>
ISOFLOP_FN Real bounds_of(const Real& size, const Real& tokens, const Real& unique, const Mask& capped,
                          const Real& smallest, const Real& largest) {
  const auto bit = [](const auto& condition, int value) { return select(condition, Real(value), Real(0)); };
  const auto at_smallest = size <= smallest;
  return bit(capped, status::token_cap) + bit(is_unreliable(size, tokens, unique), status::unreliable) +
         select(size >= largest,
                select(at_smallest, Real(status::smallest_size | status::largest_size),
                       Real(status::largest_size)),
                bit(at_smallest, status::smallest_size));
}

/// Whether 1% more parameters, on the same tokens, would gain next to nothing.
template <class Real>
ISOFLOP_FN auto is_saturated(const Problem<Real>& p, const Grid& grid, const Best<Real>& best,
                             const Real& loss) {
  Real gain = best.size_term * p.law.growth_gain;
  if (grid.features.excess) {
    Size<Real> grown{};
    grown.log =
        (grid.refine ? best.point.position : lg(best.point.size)) + Real(0.014355292977070041);  // lg 1.01
    gain = best.size_term - size_term(p, grid.features, grown, lg(best.point.tokens));
  }
  const Real negligible = Real(negligible_gain) * loss;
  if (!grid.features.curved) return gain < negligible;
  return p.law.gamma * (loss - p.law.floor) * gain < negligible * best.terms;
}

template <class Ask, class Real>
ISOFLOP_FN Answer<Real> answer_from(const Problem<Real>& p, const Grid& grid, const Ends<Real>& ends,
                                    const Best<Real>& found) {
  Point<Real> best = found.point;
  if (grid.limits_memory) best.objective = select(ends.last < Real(0), Real(infinity), best.objective);
  const auto feasible = best.objective < Real(infinity);
  Real loss = loss_of_terms(p.law, grid.features, found.terms);
  Real saturation = Real(0);
  if constexpr (Ask::question == Question::budget) {
    const auto saturated = feasible && is_saturated(p, grid, found, loss);
    if (any(saturated)) {
      const Real limit = terms_of_loss(p.law, grid.features, loss * Real(1 + negligible_gain));
      best = farthest_within<Ask>(p, grid, ends, best, select(saturated, limit, Real(-1)), false);
      loss = Ask::reported(p, grid.features, best.objective);
      saturation = select(saturated, Real(status::saturated), Real(0));
    }
  }

  const auto capped = best.tokens >= p.cap * Real(1 - token_slack);
  best.tokens = select(capped, p.cap, best.tokens);
  const Real bits = saturation + bounds_of(best.size, best.tokens, p.unique, capped, ends.smallest.count,
                                           ends.largest.count);
  const Real missing = Real(not_a_number);
  best.size = select(feasible, best.size, missing);
  best.tokens = select(feasible, best.tokens, missing);
  return {best, select(feasible, loss, missing), select(feasible, bits, Real(status::infeasible))};
}

template <class Ask, class Real, class Single>
ISOFLOP_STAGE Answer<Real> answer_in_range(const Problem<Real>& p, const Problem<Single>& rough,
                                           const Grid& grid, const Ends<Real>& ends) {
  return answer_from<Ask>(p, grid, ends, best_in_range<Ask>(p, rough, grid, ends));
}

template <class Ask, class Real>
ISOFLOP_STAGE Answer<Real> answer_in_list(const Problem<Real>& p, const Grid& grid, const Ends<Real>& ends,
                                          const Real& winner) {
  return answer_from<Ask>(p, grid, ends, best_listed<Ask>(p, grid, ends, winner));
}

/// The loss or cost of a cell as it is stored: NaN if infeasible.
template <class Ask, class Real>
ISOFLOP_FN Real stored_objective(const Problem<Real>& p, Features features, const Real& objective) {
  return select(objective < Real(infinity), Ask::reported(p, features, objective), Real(not_a_number));
}

template <class Real, class Wanted, class Put>
ISOFLOP_FN void report_model(const Real& size, const Real& tokens, const Real& loss, const Real& unique,
                             Wanted wanted, Put put) {
  put(Field::best_params, size);
  put(Field::best_tokens, tokens);
  put(Field::best_loss, loss);
  if (wanted(Field::epochs)) put(Field::epochs, tokens / unique);
  if (wanted(Field::tokens_per_param)) put(Field::tokens_per_param, tokens / size);
}

/// Calls put(field, value) for each float field for which wanted(field) holds, of those that take one solve.
template <class Ask, class Real, class Wanted, class Put>
ISOFLOP_FN void report(const Problem<Real>& p, const Grid& grid, const Answer<Real>& answer, Wanted wanted,
                       Put put) {
  const Point<Real>& best = answer.point;
  report_model(best.size, best.tokens, answer.loss, p.unique, wanted, put);
  if (wanted(Field::total_compute)) {
    put(Field::total_compute, Ask::question == Question::target
                                  ? stored_objective<Ask>(p, grid.features, best.objective)
                                  : flop_per_token(p, grid.features, best.size) * (best.tokens + p.served));
  }
  if (wanted(Field::training_compute) || wanted(Field::serving_compute)) {
    const Real per_token = flop_per_token(p, grid.features, best.size);
    if (wanted(Field::training_compute)) put(Field::training_compute, per_token * best.tokens);
    if (wanted(Field::serving_compute)) put(Field::serving_compute, per_token * p.served);
  }
}

template <class Ask, class Real, class Single, class Wanted, class Put>
ISOFLOP_FN void report_scan(const Problem<Real>& p, const Grid& grid, const Least<Single>& least,
                            Wanted wanted, Put put) {
  if (!wanted(Field::scan_index)) return;
  put(Field::scan_index, widen(least.index));
  put(Field::scan_objective, stored_objective<Ask>(p, grid.features, widen(least.objective)));
}

template <class Ask, class Real>
ISOFLOP_FN Problem<Real> problem_of_draw(const Grid& grid, const LawTerms<Real>& law, const Scenario& s) {
  ScenarioOf<Real> scenario = make_scenario([&](int axis) { return Real(value_on(s, axis)); });
  if (grid.own_decay) scenario.repeat_decay = law.repeat_decay;
  return make_problem<Ask::question>(law, scenario, grid.features, grid.attention_scale);
}

/// A plan made for the law itself, as far as draws that treat data alike share it. Its size is NaN if it is
/// infeasible.
template <class Real>
struct Planned {
  Size<Real> size;
  Real log_worth;
};

template <class Real>
ISOFLOP_FN Planned<Real> planned_in(const Problem<Real>& draw, double size, double tokens) {
  return {size_of(Real(size), {}), lg(worth(lesser(Real(tokens), draw.cap), draw.repeats).value)};
}

/// How much worse that plan is than the best plan for this draw.
template <class Real>
ISOFLOP_FN Real regret_of(const Problem<Real>& draw, Features features, const Answer<Real>& best,
                          const Planned<Real>& plan) {
  const Real terms = terms_of(draw, features, plan.size, data_of_log_worth(draw.law, plan.log_worth));
  const Real regret = loss_of_terms(draw.law, features, terms) - best.loss;
  return select(best.loss > Real(0) && plan.size.count > Real(0), greater(regret, Real(0)),
                Real(not_a_number));
}

}  // namespace isoflop::kernels
