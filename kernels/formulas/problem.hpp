#pragma once

// A law and a scenario, in the form that the formulas read.

#include "formulas/number.hpp"

namespace isoflop::kernels {

/// L = floor + (2^log_a / N'^alpha + 2^log_b / D'^beta)^gamma.
template <class T>
struct LawTerms {
  T floor;
  T log_a;
  T alpha;
  T log_b;
  T beta;
  T gamma;
  T repeat_decay;
  T excess_decay;
  T excess_rate;      ///< 1 / (excess_decay · ln 2)
  T log_balance;      ///< lg(alpha·A / (beta·B))
  T log_fresh_scale;  ///< Parameters past 2^log_fresh_scale · seen^fresh_power are discounted.
  T fresh_power;      ///< beta / alpha
  T matched_loss;     ///< If above 0, the target that this law has of its own.
  T growth_gain;      ///< 1 − 1.01^−alpha
};

template <class T, class Function>
ISOFLOP_FN auto map(const LawTerms<T>& law, const Function& f) -> LawTerms<decltype(f(law.floor))> {
  return {f(law.floor),        f(law.log_a),       f(law.alpha),           f(law.log_b),
          f(law.beta),         f(law.gamma),       f(law.repeat_decay),    f(law.excess_decay),
          f(law.excess_rate),  f(law.log_balance), f(law.log_fresh_scale), f(law.fresh_power),
          f(law.matched_loss), f(law.growth_gain)};
}

/// The terms that a study needs at all. They are the same in every lane, so they may be branched on.
struct Features {
  static constexpr bool tabled = false;
  bool attention = false;      ///< A context length adds to the cost.
  bool excess = false;         ///< Excess parameters are discounted.
  bool curved = false;         ///< gamma is not 1.
  bool training_only = false;  ///< Something is served, and the budget does not cover it.
};

/// The common case, in which a size's term of the loss is read from a table.
struct TabledFeatures {
  static constexpr bool tabled = true;
  static constexpr bool attention = false;
  static constexpr bool excess = false;
};

/// Whatever exceeds `fresh` fades: it can add at most `reach`, and approaches that at `rate` bits a unit.
template <class Real>
struct Discount {
  Real fresh;
  Real reach;
  Real rate;
};

template <class Real>
struct Problem {
  LawTerms<Real> law;
  Real goal;  ///< C/6 for a budget; for a target, the sum of the two terms that gives its loss.
  Real log_goal;
  Real unique;
  Real log_unique;
  Real cap;
  Discount<Real> repeats;
  Real served;     ///< T/3: serving, counted in training tokens.
  Real charged;    ///< What a budget has to cover of that.
  Real attention;  ///< The cost factor k is 1 + attention / N^(1/3).
};

template <class Real, class Function>
ISOFLOP_FN auto map(const Problem<Real>& p, Function f) -> Problem<decltype(f(p.goal))> {
  return {map(p.law, f),
          f(p.goal),
          f(p.log_goal),
          f(p.unique),
          f(p.log_unique),
          f(p.cap),
          {f(p.repeats.fresh), f(p.repeats.reach), f(p.repeats.rate)},
          f(p.served),
          f(p.charged),
          f(p.attention)};
}

template <class Real, class Single>
ISOFLOP_FN void narrow_data(const Problem<Real>& p, Features features, Problem<Single>& rough) {
  rough.unique = features.excess ? narrow(p.unique) : Single(0);
  rough.log_unique = features.excess ? narrow(p.log_unique) : Single(0);
  rough.cap = narrow(p.cap);
  rough.repeats = {narrow(p.repeats.fresh), narrow(p.repeats.reach), narrow(p.repeats.rate)};
}

template <class Real, class Single>
ISOFLOP_FN void narrow_costs(const Problem<Real>& p, Features features, Problem<Single>& rough) {
  rough.served = narrow(p.served);
  rough.charged = features.training_only ? narrow(p.charged) : rough.served;
  rough.attention = features.attention ? narrow(p.attention) : Single(0);
}

template <class Real, class Single>
ISOFLOP_FN void narrow_goal(const Problem<Real>& p, Problem<Single>& rough) {
  rough.goal = narrow(p.goal);
  rough.log_goal = narrow(p.log_goal);
}

/// Sets all of a float32 problem but its law.
template <class Real, class Single>
ISOFLOP_FN void narrow_scenario(const Problem<Real>& p, Features features, Problem<Single>& rough) {
  narrow_goal(p, rough);
  narrow_data(p, features, rough);
  narrow_costs(p, features, rough);
}

/// The problem in float32. The law comes narrowed, as conversions run at float64's rate.
template <class Real, class Single>
ISOFLOP_FN Problem<Single> narrow(const Problem<Real>& p, const LawTerms<Single>& law, Features features) {
  Problem<Single> rough;
  rough.law = law;
  narrow_scenario(p, features, rough);
  return rough;
}

/// The loss, given the sum of its size term and data term.
template <class Real>
ISOFLOP_FN Real loss_of_terms(const LawTerms<Real>& law, Features features, const Real& terms) {
  return law.floor + (features.curved ? pow2(law.gamma * lg(terms)) : terms);
}

/// The inverse of loss_of_terms; 0 for a loss that is not above the floor.
template <class Real>
ISOFLOP_FN Real terms_of_loss(const LawTerms<Real>& law, Features features, const Real& loss) {
  const Real above = loss - law.floor;
  return select(above > Real(0), features.curved ? pow2(lg(above) / law.gamma) : above, Real(0));
}

template <class Real>
ISOFLOP_FN Real token_cap(const ScenarioOf<Real>& scenario) {
  const auto repeats_count = scenario.repeat_decay > Real(0);
  const Real epochs = all(repeats_count)
                          ? scenario.max_epochs
                          : select(repeats_count, scenario.max_epochs, lesser(scenario.max_epochs, Real(1)));
  return lesser(scenario.unique_tokens * epochs, Real(most_tokens));
}

/// What follows from the corpus, its epochs and its decay.
template <class Real>
ISOFLOP_FN void set_data(const ScenarioOf<Real>& scenario, Features features, Problem<Real>& p) {
  const Real& unique = scenario.unique_tokens;
  const Real& decay = scenario.repeat_decay;
  const Real reach = unique * decay;
  const auto fades = decay > Real(0) && reach < Real(infinity);

  p.unique = unique;
  p.log_unique = features.excess ? lg(unique) : Real(0);
  p.cap = token_cap(scenario);
  p.repeats = {select(fades, unique, Real(infinity)), select(fades, reach, Real(1)), Real(0)};
  p.repeats.rate = Real(1 / ln2) / p.repeats.reach;
}

/// `attention_scale` is 1 / (12 · (aspect/12)^(1/3)).
template <class Real>
ISOFLOP_FN void set_costs(const ScenarioOf<Real>& scenario, Features features, double attention_scale,
                          Problem<Real>& p) {
  p.served = scenario.inference_tokens * Real(1.0 / 3);
  p.charged = features.training_only ? Real(0) : p.served;
  p.attention = features.attention ? scenario.context * Real(attention_scale) : Real(0);
}

/// The law and the data must be set.
template <Question question, class Real>
ISOFLOP_FN void set_goal(const ScenarioOf<Real>& scenario, Features features, Problem<Real>& p) {
  const LawTerms<Real>& law = p.law;
  if constexpr (question == Question::budget) {
    // A cap below one token leaves nothing to train on, as no budget would.
    p.goal = select(p.cap < Real(1), Real(0), scenario.goal / Real(6));
    p.log_goal = lg(p.goal);
  } else {
    p.goal = terms_of_loss(
        law, features,
        select(law.matched_loss > Real(0), law.matched_loss, scenario.goal) * Real(1 + target_slack));
    p.log_goal = features.excess ? lg(p.goal) : Real(0);
  }
}

/// Sets all of a problem but its law.
template <Question question, class Real>
ISOFLOP_FN void set_scenario(const ScenarioOf<Real>& scenario, Features features, double attention_scale,
                             Problem<Real>& p) {
  set_data(scenario, features, p);
  set_costs(scenario, features, attention_scale, p);
  set_goal<question>(scenario, features, p);
}

template <Question question, class Real>
ISOFLOP_FN Problem<Real> make_problem(const LawTerms<Real>& law, const ScenarioOf<Real>& scenario,
                                      Features features, double attention_scale) {
  Problem<Real> p;
  p.law = law;
  set_scenario<question>(scenario, features, attention_scale, p);
  return p;
}

}  // namespace isoflop::kernels
