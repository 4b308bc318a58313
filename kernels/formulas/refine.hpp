#pragma once

// The float64 optimum, of a range of sizes or of a list. Float32 only says where to start, so the result is
// the same on every backend.

#include "formulas/balance.hpp"
#include "formulas/grid.hpp"
#include "formulas/walk.hpp"

namespace isoflop::kernels {

template <class Real>
struct Point {
  Real position;  ///< lg N in a range of sizes, the index in a list.
  Real size;
  Real tokens;
  Real objective;
};

template <class Mask, class Real>
ISOFLOP_FN Point<Real> select(const Mask& condition, const Point<Real>& yes, const Point<Real>& no) {
  return {select(condition, yes.position, no.position), select(condition, yes.size, no.size),
          select(condition, yes.tokens, no.tokens), select(condition, yes.objective, no.objective)};
}

template <class Ask, class Real>
ISOFLOP_STAGE Point<Real> point_at(const Problem<Real>& p, const Grid& grid, const Real& position) {
  const Real size = grid.refine ? pow2(position) : lookup(grid.sizes(), position);
  const Cell<Real> cell = Ask::cell(p, grid.features, size_of(size, grid.features));
  return {position, size, cell.tokens, cell.objective};
}

/// An optimum, with what its loss is made of.
template <class Real>
struct Best {
  Point<Real> point;
  Real size_term;
  Real terms;
};

/// The best size of a list: the scan's winner, moved downhill for as long as float64 disagrees with float32.
template <class Ask, class Real>
ISOFLOP_FN Point<Real> least_listed(const Problem<Real>& p, const Grid& grid, const Real& last,
                                    const Real& scanned) {
  const Real winner = lesser(scanned, last);
  Point<Real> best = point_at<Ask>(p, grid, winner);
  if (grid.size_count == 1) return best;

  const Real most_feasible = Ask::question == Question::budget ? Real(0) : last;
  const auto lost = !(best.objective < Real(infinity)) && magnitude(winner - most_feasible) > Real(0);
  if (any(lost)) best = select(lost, point_at<Ask>(p, grid, most_feasible), best);

  Real stride = Real(1);
  auto open = best.objective < Real(infinity);
  for (int round = 0; any(open); ++round) {
    const auto neighbour = [&](const Real& position) {
      return any(open && magnitude(position - best.position) > Real(0)) ? point_at<Ask>(p, grid, position)
                                                                        : best;
    };
    const Point<Real> below = neighbour(greater(best.position - stride, Real(0)));
    const Point<Real> above = neighbour(lesser(best.position + stride, last));
    const auto down = open && below.objective <= best.objective && below.position < best.position;
    const auto up = open && above.objective < select(down, below.objective, best.objective);
    best = select(up, above, select(down, below, best));
    open = down || up || (open && stride > Real(1));
    stride = select(down || up, round == 0 ? stride : stride * Real(2), greater(stride * Real(0.5), Real(1)));
  }
  return best;
}

template <class Ask, class Real>
ISOFLOP_FN Best<Real> best_listed(const Problem<Real>& p, const Grid& grid, const Ends<Real>& ends,
                                  const Real& winner) {
  const Point<Real> best = least_listed<Ask>(p, grid, greater(ends.last, Real(0)), winner);
  const Size<Real> size = size_of(best.size, grid.features);
  if constexpr (Ask::question == Question::budget) {
    return {best, size_term(p, grid.features, size, grid.features.excess ? lg(best.tokens) : Real(0)),
            best.objective};
  } else {
    const Data<Real> data = data_of(p, lesser(best.tokens, p.cap));
    const Real from_size = size_term(p, grid.features, size, data.log_worth);
    return {best, from_size, from_size + data.term};
  }
}

/// The continuous optimum between the smallest and the largest size. The law is convex, so it needs no scan.
template <class Ask, class Real, class Single>
ISOFLOP_FN Best<Real> best_in_range(const Problem<Real>& p, const Problem<Single>& rough, const Grid& grid,
                                    const Ends<Real>& ends) {
  const Features features = grid.features;
  const Size<Real>& smallest = ends.smallest;
  const Size<Real>& largest = ends.largest;
  const Real for_smallest = Ask::tokens_for(p, features, smallest);
  const Real for_largest = Ask::tokens_for(p, features, largest);
  const auto feasible = Ask::feasible(p, for_largest, for_smallest);
  if (!any(feasible)) return {{smallest.log, smallest.count, Real(1), Real(infinity)}, Real(1), Real(1)};
  const Real most = select(feasible, between(for_smallest, Real(1), p.cap), Real(1));
  const Real fewest = between(for_largest, Real(1), most);

  const auto [tokens, log_worth, log_size] = balanced<Ask>(p, rough, features, fewest, most, grid.last_step);
  const auto at_smallest = tokens >= for_smallest || log_size <= smallest.log;
  // Once excess parameters are worthless, many sizes need the same tokens as the largest, so tokens alone
  // cannot tell.
  const auto at_largest = log_size >= select(tokens <= for_largest, largest.log - Real(1e-4), largest.log);
  Size<Real> size{};
  size.log = select(at_smallest, smallest.log, select(at_largest, largest.log, log_size));
  size.count = select(at_smallest, smallest.count, select(at_largest, largest.count, pow2(log_size)));
  const Real from_size = size_term(p, features, size, log_worth);
  const Real terms = from_size + data_of_log_worth(p.law, log_worth).term;
  Real objective = terms;
  if constexpr (Ask::question == Question::target) {
    if (features.attention) size.inverse_cube_root = pow2(size.log * Real(-1.0 / 3));
    objective = costed_size(p, features, size) * (tokens + p.served);
  }
  return {{size.log, size.count, tokens, select(feasible, objective, Real(infinity))}, from_size, terms};
}

/// The size farthest from `inside` towards one end of the axis whose objective is at most `limit`.
template <class Ask, class Real>
ISOFLOP_STAGE Point<Real> farthest_within(const Problem<Real>& p, const Grid& grid, const Ends<Real>& ends,
                                          Point<Real> inside, const Real& limit, bool upward) {
  const Size<Real>& end_size = upward ? ends.largest : ends.smallest;
  const Real end_index = upward ? greater(ends.last, Real(0)) : Real(0);
  Real outside = grid.refine ? end_size.log : end_index;
  Point<Real> end = point_at<Ask>(p, grid, outside);
  end.size = end_size.count;

  const double resolution = grid.refine ? 1e-8 : 1;
  auto open = end.objective > limit && inside.objective <= limit;
  inside = select(end.objective <= limit, end, inside);
  // Beside a minimum, the root of the rise is nearly straight, which suits false position (the Illinois
  // kind).
  const Real least = inside.objective;
  const Real wanted = square_root(limit - least);
  Real short_by = wanted;
  Real over_by = Real(infinity);
  Real last_side = Real(0);
  const Real direction = Real(upward ? 1 : -1);
  Real reach = Real(1);
  for (int round = 0; any(open); ++round) {
    const Real width = magnitude(inside.position - outside);
    Real step = grid.refine ? lesser(width * Real(0.5), reach) : round_down(width * Real(0.5));
    if (grid.refine && round < 20) {
      const Real straight = between(width * short_by / (short_by + over_by), Real(resolution / 2),
                                    width - Real(resolution / 2));
      step =
          select(width < Real(3) && over_by < Real(infinity) && short_by + over_by > Real(0), straight, step);
    }
    const Point<Real> probe =
        point_at<Ask>(p, grid, select(open, mul_add(direction, step, inside.position), inside.position));
    const auto within = probe.objective <= limit;
    const Real miss = magnitude(square_root(greater(probe.objective - least, Real(0))) - wanted);
    short_by = select(within, miss, select(last_side > Real(0), short_by * Real(0.5), short_by));
    over_by = select(within, select(last_side < Real(0), over_by * Real(0.5), over_by), miss);
    last_side = select(within, Real(-1), Real(1));
    inside = select(open && within, probe, inside);
    outside = select(within, outside, probe.position);
    open = open && magnitude(inside.position - outside) > Real(resolution);
    reach = reach * Real(2);
  }
  return inside;
}

}  // namespace isoflop::kernels
