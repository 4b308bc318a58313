#pragma once

// A solver answers any number of questions under one law, for the same sizes. This one is for the chinchilla
// family, and SearchSolver has the same members for the others.

#include "formulas/answer.hpp"
#include "formulas/optimum.hpp"
#include "search/minimise.hpp"

namespace isoflop::kernels {

template <class Real>
class ConvexSolver {
 public:
  using Single = decltype(narrow(Real(0)));
  static constexpr bool is_convex = true;

  const Grid& grid;
  Ends<Real> ends;

  ISOFLOP_FN explicit ConvexSolver(const Grid& of_law, const Machine<Real>& /*unused*/) : grid(of_law) {}

  /// `load` turns a column of the law's table into the number that is wanted of it.
  template <class Load>
  ISOFLOP_FN void set_law(const Load& load) {
    p_.law = map(grid.laws, load);
    p_.law.matched_loss = Real(0);
    rough_.law = map(grid.rough_laws, load);
  }

  /// With `training_only`, a range of sizes takes the goal as a budget for training alone.
  ISOFLOP_CALLED Optimum<Real> solve(Question question, const ScenarioOf<Real>& scenario,
                                     bool training_only = false) {
    pose(question, scenario, training_only);
    narrow_scenario(p_, grid.features, rough_);
    // Without a scan, a list is walked downhill from its feasible end.
    const Answer<Real> answer =
        question == Question::budget ? answer_to<Budget>(Real(0)) : answer_to<Target>(ends.last);
    const Point<Real>& best = answer.point;
    const Real per_token = per_token_of(best.size);
    return {best.size,
            best.tokens,
            best.size * Real(0),
            answer.loss,
            per_token * best.tokens,
            per_token * p_.served,
            best.size,
            answer.status,
            best.position};
  }

  /// The loss of one size at its best for a budget; inf if it is infeasible.
  ISOFLOP_CALLED Real loss_of_size(const ScenarioOf<Real>& scenario, const Real& size) {
    pose(Question::budget, scenario);
    const Real terms = Budget::cell(p_, grid.features, size_of(size, grid.features)).objective;
    return select(terms < Real(infinity) && size <= ends.largest.count,
                  loss_of_terms(p_.law, grid.features, terms), Real(infinity));
  }

  ISOFLOP_CALLED Optimum<Real> evaluate(const ScenarioOf<Real>& scenario, const Real& size,
                                        const Real& tokens, const Real& combination) {
    pose(Question::budget, scenario);
    const Real per_token = per_token_of(size);
    return {size,
            tokens,
            combination,
            loss_of_model(p_, grid.features, size, tokens),
            per_token * tokens,
            per_token * p_.served,
            size,
            Real(0),
            Real(0)};
  }

  /// One end of the run of sizes round the best whose loss or cost is at most `limit`.
  ISOFLOP_CALLED Real end_of_band(Question question, const ScenarioOf<Real>& scenario,
                                  const Optimum<Real>& best, const Real& limit, bool upward) {
    pose(question, scenario);
    const bool budget = question == Question::budget;
    const Real most =
        budget ? lesser(terms_of_loss(p_.law, grid.features, limit), Real(1e300)) : limit * Real(1.0 / 6);
    const Real bound = select(best.feasible(), most, Real(-1));
    const Real least = budget ? terms_of_loss(p_.law, grid.features, best.loss) : best.cost() * Real(1.0 / 6);
    const Point<Real> inside{select(best.feasible(), best.position, Real(0)), best.size, best.tokens,
                             select(best.feasible(), lesser(least, bound), Real(infinity))};
    return (budget ? farthest_within<Budget>(p_, grid, ends, inside, bound, upward)
                   : farthest_within<Target>(p_, grid, ends, inside, bound, upward))
        .size;
  }

  /// In a range of sizes, the cost of the answer that just takes all the tokens allowed. NaN if that answer
  /// is saturated, as a smaller one then takes them sooner.
  ISOFLOP_CALLED Real cost_at_cap(const ScenarioOf<Real>& scenario) {
    const Features features = grid.features;
    set_scenario<Question::target>(scenario, {}, 0, p_);
    if (features.excess || features.attention) pose(Question::budget, scenario);
    const auto gap_at = [&](const Real& log_size) {
      p_.log_goal = log_size;
      return trial_at<AtSize>(p_, features, p_.cap);
    };
    const Trial<Real> largest = gap_at(ends.largest.log);
    Real log_size =
        between(ends.largest.log + (largest.gap / p_.law.alpha), ends.smallest.log, ends.largest.log);
    if (features.excess || features.attention) {
      const auto probe_at = [&](const Real& at, const Real& /*guess*/) {
        return Probe<Real>{at, Real(-infinity), Real(1), -gap_at(at).gap, Real(0), Real(not_a_number), at};
      };
      const Probe<Real> low = probe_at(ends.smallest.log, log_size);
      const Probe<Real> high = probe_at(ends.largest.log, log_size);
      const Real root = narrowed(low, high, low.falls() && high.rises(), log_size, Corner::kept, probe_at).at;
      log_size = select(low.falls(), select(high.rises(), root, high.at), low.at);
    }
    Best<Real> best{{log_size, pow2(log_size), p_.cap, Real(0)}, Real(0), Real(0)};
    best.size_term =
        size_term(p_, features, Size<Real>{Real(0), Real(0), log_size, Real(0), Real(0)}, largest.log_worth);
    best.terms = best.size_term + data_of_log_worth(p_.law, largest.log_worth).term;
    return select(is_saturated(p_, grid, best, loss_of_terms(p_.law, features, best.terms)),
                  Real(not_a_number), per_token_of(best.point.size) * (p_.cap + p_.served));
  }

 private:
  /// Takes the place of a question, with lg N in Problem::log_goal.
  struct AtSize {
    ISOFLOP_FN static Real log_size_for(const Problem<Real>& p, Features /*features*/,
                                        const Real& /*log_worth*/, const Real& /*log_load*/) {
      return p.log_goal;
    }
  };

  ISOFLOP_CALLED void pose(Question question, const ScenarioOf<Real>& scenario, bool training_only = false) {
    if (question == Question::budget) {
      set_scenario<Question::budget>(scenario, grid.features, grid.attention_scale, p_);
    } else {
      set_scenario<Question::target>(scenario, grid.features, grid.attention_scale, p_);
    }
    if (!training_only) p_.charged = p_.served;
  }

  template <class Ask>
  [[nodiscard]] ISOFLOP_FN Answer<Real> answer_to(const Real& start) const {
    return grid.refine ? answer_in_range<Ask>(p_, rough_, grid, ends)
                       : answer_in_list<Ask>(p_, grid, ends, greater(start, Real(0)));
  }

  [[nodiscard]] ISOFLOP_FN Real per_token_of(const Real& size) const {
    return grid.features.attention ? flop_per_token(p_, grid.features, size) : Real(6) * size;
  }

  Problem<Real> p_;
  Problem<Single> rough_;
};

}  // namespace isoflop::kernels
