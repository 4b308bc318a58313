#pragma once

// The best tokens for a size, under a law of which nothing is assumed. Each side of one epoch is searched on
// its own, as the loss has a kink there. Positions are lg N and lg D, and slopes are by ln N and ln D.

#include "formulas/grid.hpp"
#include "search/minimise.hpp"

namespace isoflop::kernels {

/// `load` turns a column of the law's table into the number that is wanted of it.
template <class Real, class Load>
ISOFLOP_FN void load_constants(const Search& search, const Machine<Real>& machine, const Load& load) {
  for (std::uint32_t number = 0; number < search.program.constants; ++number)
    machine[slot::constants + number] = load(search.constants + (number * search.column_length));
}

template <class Real>
struct Terrain {
  Real goal;  ///< FLOP, or the highest loss that will do.
  Real unique;
  Real cap;
  Real served;
  Real attention;
  Real most_params;
  const Grid& grid;
  Machine<Real> machine;
  Question question;

  /// The machine has the law's constants.
  ISOFLOP_FN static Terrain of(const Grid& grid, const Machine<Real>& machine, Question question,
                               const ScenarioOf<Real>& scenario) {
    machine[slot::decay] = scenario.repeat_decay;
    return {question == Question::budget ? scenario.goal : scenario.goal * Real(1 + target_slack),
            scenario.unique_tokens,
            token_cap(scenario),
            scenario.inference_tokens,
            scenario.context * Real(grid.attention_scale),
            scenario.max_memory / Real(grid.bytes_per_param),
            grid,
            machine,
            question};
  }

  /// By the number of their combination.
  ISOFLOP_FN void set_choices(const Real& combination) const {
    const Search& search = grid.search;
    for (std::uint32_t number = 0; number < search.program.choices; ++number) {
      machine[slot::constants + search.program.constants + number] =
          lookup(search.choices + (number * search.combinations), combination);
    }
  }

  ISOFLOP_FN void choose(std::uint32_t combination) const {
    set_choices(Real(combination));
    machine[slot::unique] = unique;
    machine.run(Stage::setup);
  }

  [[nodiscard]] ISOFLOP_FN bool is_budget() const { return question == Question::budget; }
};

/// What the size in the machine costs a token, and its slope.
template <class Real>
struct Rate {
  Real value;
  Real slope;
};

template <class Real>
ISOFLOP_FN Rate<Real> rate_of(const Terrain<Real>& terrain, const Result& result) {
  const Machine<Real>& machine = terrain.machine;
  const Rate<Real> plain{machine[result.value], machine[result.by_size]};
  if (!terrain.grid.features.attention) return plain;
  const Real share = terrain.attention * pow2(machine[slot::log_size] * Real(-1.0 / 3));
  return {plain.value * (share + Real(1)),
          (plain.slope * (share + Real(1))) - (plain.value * share * Real(1.0 / 3))};
}

/// The token counts on one side of an epoch.
template <class Real>
struct Side {
  const Terrain<Real>& terrain;
  bool repeated;
  Real fewest;
  Real log_fewest;
  Real log_most;

  /// The repeated side leaves out the kink itself, where a slope may be infinite.
  ISOFLOP_FN static Side of(const Terrain<Real>& terrain, bool repeated) {
    const Real fewest = repeated ? lesser(terrain.unique * Real(1 + 1e-9), Real(2 * most_tokens)) : Real(1);
    return {terrain, repeated, fewest, lg(fewest),
            lg(repeated ? terrain.cap : lesser(terrain.cap, terrain.unique))};
  }

  [[nodiscard]] ISOFLOP_FN auto exists() const { return log_fewest <= log_most; }
  [[nodiscard]] ISOFLOP_FN Shape shape() const { return terrain.grid.search.shapes[repeated ? 1 : 0]; }

  /// For a budget the value is the loss, and the loss's slope by size is carried. For a target the value is
  /// the tokens; where they reach it, what is carried is how fast they could fall with size.
  ISOFLOP_CALLED Probe<Real> operator()(const Real& at, const Real& /*guess*/) const {
    const Machine<Real>& machine = terrain.machine;
    const Result& result = machine.set_tokens(pow2(at), at, repeated);
    const Real loss = machine[result.value];
    const Real slope = machine[result.by_tokens];
    const Real by_size = machine[result.by_size];
    const Real bend = machine[result.bend];
    Probe<Real> probe{at, Real(-infinity), loss, slope, Real(0), Real(not_a_number), by_size};
    if (terrain.is_budget()) {
      probe.aim = select(bend > Real(0), at - (slope / (bend * Real(ln2))), probe.aim);
    } else {
      probe.excess = (loss / terrain.goal) - Real(1);
      probe.value = at + Real(1);
      probe.slope = select(probe.feasible(), Real(1), slope);
      probe.aim = select(slope < Real(0), at - ((loss - terrain.goal) / (slope * Real(ln2))), probe.aim);
      // Where the target is only just reached, rounding must not turn the slope round.
      probe.carried = select(probe.feasible(), by_size / lesser(slope, Real(-1e-30)), by_size);
    }
    keep_valid(probe, is_positive_and_finite(loss));
    return probe;
  }

  /// Steps are short just past one epoch, where a power of the repeats changes fastest, and long past any
  /// real number of tokens.
  [[nodiscard]] ISOFLOP_FN Real after(const Real& at) const {
    if (shape() != Shape::any) return Real(infinity);
    const Real step =
        repeated ? between((at - log_fewest) * Real(3), Real(0x1p-12), Real(scan_step)) : Real(scan_step);
    return at + greater(step, (at - Real(100)) * Real(0.25));
  }

  /// The best point up to `top`, with what the two ends exceed the target by.
  struct Best {
    Probe<Real> point;
    Real first_excess;
    Real last_excess;
  };

  [[nodiscard]] ISOFLOP_CALLED Best best_up_to(const Real& top, const Real& guess) const {
    const Probe<Real> last = (*this)(top, guess);
    if (shape() != Shape::any && all((last.valid() && !last.rises()) || top <= log_fewest))
      return {last, last.excess, last.excess};
    const Probe<Real> first = (*this)(log_fewest, guess);
    Probe<Real> past = least_past(
        first, last, guess, Corner::blended, [this](const Probe<Real>& latest) { return after(latest.at); },
        *this);
    // The fresh side has one epoch too. Leaving it to that side keeps it from hiding a second valley here.
    auto counts = is_worse(past, first);
    if (repeated)
      counts = counts && (terrain.is_budget() ? !past.valid() : !past.valid() || first.feasible());
    take(past, counts, first);
    return {past, first.excess, last.excess};
  }
};

/// One size on one side, trained as the question dictates. The value is the loss or the cost, and lg of the
/// tokens is carried.
template <class Real>
ISOFLOP_CALLED Probe<Real> probe_size(const Side<Real>& side, const Real& size, const Real& at,
                                      const Real& guess) {
  const Terrain<Real>& terrain = side.terrain;
  const Machine<Real>& machine = terrain.machine;
  machine.set_size(size, at);
  const Rate<Real> train = rate_of(terrain, machine.program.train);
  const Rate<Real> serve = rate_of(terrain, machine.program.serve);
  const Real serving = serve.value * terrain.served;
  auto valid = side.exists() && is_positive_and_finite(train.value) && is_positive_and_finite(serve.value);
  const auto cost_slope = [&](const Real& tokens) {
    return (train.slope * tokens) + (serve.slope * terrain.served);
  };

  Probe<Real> probe = Probe<Real>::invalid(at);
  probe.excess = Real(-infinity);
  const auto constrain = [&](const Real& excess, const Real& slope) {
    probe.slope = select(excess > greater(probe.excess, Real(0)), slope, probe.slope);
    probe.excess = greater(probe.excess, excess);
  };
  if (terrain.grid.limits_memory) {
    const Real total = select(terrain.most_params < Real(infinity), machine.total_params(), Real(1));
    valid = valid && is_positive_and_finite(total);
    constrain(anywhere::lg_of(total / terrain.most_params), machine[machine.program.total.by_size] / total);
  }
  if (terrain.is_budget()) {
    // Aimed a rounding past the budget, so that one which just pays for a round number of tokens does.
    const Real least = ((train.value * side.fewest) + serving) * Real(1 - 1e-15);
    constrain(anywhere::lg_of(least / terrain.goal), cost_slope(side.fewest) / least);
  }
  const auto open = valid && probe.feasible();
  if (!any(open)) {
    keep_valid(probe, valid);
    return probe;
  }

  const Real affordable = greater((terrain.goal - serving) / train.value, side.fewest);
  const Real log_affordable = terrain.is_budget() ? lg(affordable) : Real(infinity);
  const Real top = select(open, between(log_affordable, side.log_fewest, side.log_most), side.log_fewest);
  const auto [point, first_excess, last_excess] = side.best_up_to(top, guess);

  probe.carried = select(open, point.at, probe.carried);
  if (terrain.is_budget()) {
    const auto spent = point.at >= log_affordable && point.falls();
    const Real trade = point.slope * cost_slope(affordable) / (train.value * affordable);
    probe.value = point.value;
    probe.slope = select(open, select(spent, point.carried - trade, point.carried), probe.slope);
    probe.kink = log_affordable - side.log_most;
  } else {
    const Real tokens = pow2(point.at);
    const Real saved = select(point.at > side.log_fewest, train.value * tokens * point.carried, Real(0));
    probe.value = (train.value * tokens) + serving;
    probe.slope = select(open, cost_slope(tokens) - saved, probe.slope);
    probe.kink = first_excess;
    const Real room = select(last_excess <= Real(0), last_excess, Real(-infinity));
    constrain(select(open, select(point.feasible(), room, point.excess), Real(-infinity)), point.carried);
  }
  keep_valid(probe, valid && (!open || point.valid()));
  return probe;
}

/// The same along a range of sizes.
template <class Real>
struct Profile {
  const Side<Real>& side;

  ISOFLOP_FN Probe<Real> operator()(const Real& at, const Real& guess) const {
    return (*this)(pow2(at), at, guess);
  }

  /// Where a budget binds, the tokens fall as the size grows, and can fall much faster. They too must be
  /// scanned.
  [[nodiscard]] ISOFLOP_CALLED Real after(const Probe<Real>& latest) const {
    const Terrain<Real>& terrain = side.terrain;
    const bool scanned = side.shape() == Shape::any;
    const Real gap = latest.kink + side.log_most - side.log_fewest;
    const double nearest = scanned ? 0x1p-10 : 0.125;
    const auto matters = latest.feasible() && gap > Real(side.repeated ? nearest : scan_step) &&
                         gap < Real(scanned ? infinity : 2);
    if (!terrain.is_budget() || !(scanned || side.repeated) || !any(matters))
      return latest.at + Real(scan_step);
    terrain.machine.set_size(pow2(latest.at), latest.at);
    const Rate<Real> train = rate_of(terrain, terrain.machine.program.train);
    const Rate<Real> serve = rate_of(terrain, terrain.machine.program.serve);
    const Real tokens = (terrain.goal - (serve.value * terrain.served)) / train.value;
    const Real speed = ((train.slope * tokens) + (serve.slope * terrain.served)) / (train.value * tokens);
    const Real fall = greater(lesser(gap * Real(2.0 / 3), Real(scanned ? scan_step : infinity)), latest.kink);
    const Real step = pow2m1(lesser(-fall, Real(1024))) / (speed * Real(-ln2));
    return latest.at +
           select(matters && step > Real(0), between(step, Real(1e-9), Real(scan_step)), Real(scan_step));
  }

  ISOFLOP_CALLED Probe<Real> operator()(const Real& size, const Real& at, const Real& guess) const {
    Probe<Real> probe = probe_size(side, size, at, guess);
    // Where the best tokens lie on the edge of a formula's domain, only differences give the slope.
    const auto unknown = !is_number(probe.slope);
    if (!any(unknown)) return probe;
    const auto beside = [&](double offset) {
      const Probe<Real> near =
          probe_size(side, pow2(probe.at + Real(offset)), probe.at + Real(offset), probe.carried);
      const auto alike = near.valid() && (near.feasible() || !probe.feasible());
      return select(probe.feasible(), select(alike, near.value, probe.value),
                    select(alike, near.excess, probe.excess));
    };
    constexpr double offset = 1e-4;
    probe.slope = select(unknown, (beside(offset) - beside(-offset)) / Real(2 * offset * ln2), probe.slope);
    return probe;
  }
};

/// The best point so far.
template <class Real>
struct Candidate {
  Real objective = Real(infinity);  ///< The loss or the cost.
  Real position = Real(0);          ///< lg N in a range of sizes, the index in a list.
  Real size = Real(1);
  Real log_tokens = Real(0);
  Real combination = Real(0);

  /// A tie leaves it as it is, and so goes to the choice that is listed first.
  ISOFLOP_STAGE void offer(const Probe<Real>& probe, const Real& at, const Real& count,
                           std::uint32_t chosen) {
    const auto better = probe.feasible() && probe.value < objective * Real(1 - 1e-14);
    objective = select(better, probe.value, objective);
    position = select(better, at, position);
    size = select(better, count, size);
    log_tokens = select(better, probe.carried, log_tokens);
    combination = select(better, Real(chosen), combination);
  }
};

}  // namespace isoflop::kernels
