// Compiled once per instruction set, which ISOFLOP_SIMD names.

#include "planning/convex_solver.hpp"
#include "simd/counted_ranks.hpp"
#include "simd/full_loops.hpp"
#include "simd/landscape.hpp"
#include "simd/problem_reader.hpp"
#include "simd/row_scan.hpp"
#include "simd/short_list.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {
namespace {

/// Scans with a scenario in each lane.
template <class Ask, class AnyFeatures>
ISOFLOP_STAGE Least<Floats> scan_pack(const Problem<Floats>& problems, const Grid& grid,
                                      AnyFeatures features) {
  const SizeTables tables = grid.tables;
  const auto size_at = [&](std::uint32_t index, int offset) {
    return tables.size(features, [&](const float* column) { return Floats((column + index)[offset]); });
  };
  return scan<Ask, 2>(problems, features, size_at, grid.size_count);
}

template <class Ask>
ISOFLOP_STAGE void store_answers(const Problem<Doubles>& problems, const Grid& grid,
                                 const Answer<Doubles>& answers, const PackOutputs& to) {
  report<Ask>(problems, grid, answers, to.wanted(), to.put());
  to.put_plan(answers.status, answers.point.size, answers.point.tokens, Doubles(0));
}

/// Calls visit(pack, exact, rough, ends) for each pack of a box.
template <class Ask, class Visit>
void for_each_problem(const Grid& grid, const Box& box, Visit visit) {
  EndsReader ends(grid);
  ProblemReader<Ask> posed(grid);
  for_each_pack(grid, box, [&](const Scenarios& pack) {
    posed.read(pack);
    visit(pack, posed.exact(), posed.rough(), ends.at(pack));
  });
}

template <class Ask>
ISOFLOP_STAGE void solve_ranges(const Grid& grid, const Box& box, const Outputs& outputs) {
  for_each_problem<Ask>(grid, box,
                        [&](const Scenarios& pack, const auto& exact, const auto& rough, const auto& ends) {
                          store_answers<Ask>(exact, grid, answer_in_range<Ask>(exact, rough, grid, ends),
                                             {outputs, pack.position, pack.count});
                        });
}

ISOFLOP_STAGE void solve_short_lists(const Grid& grid, const Box& box, const Outputs& outputs) {
  const ShortList list(grid);
  for_each_problem<Budget>(
      grid, box, [&](const Scenarios& pack, const auto& exact, const auto& rough, const auto& ends) {
        const PackOutputs to{outputs, pack.position, pack.count};
        Least<Floats> least;
        const bool is_clear = list.scan(rough, least);
        const Doubles winner = widen(least.index);
        store_answers<Budget>(exact, grid,
                              is_clear ? list.answer_at(exact, ends, winner)
                                       : answer_in_list<Budget>(exact, grid, ends, winner),
                              to);
        report_scan<Budget>(exact, grid, least, to.wanted(), to.put());
      });
}

template <class Ask, class AnyFeatures>
ISOFLOP_STAGE void solve_lists(const Grid& grid, AnyFeatures features, const Box& box, const Outputs& outputs,
                               const Least<float*>& winners) {
  const bool by_rows = grid.size_count >= many_sizes;
  if (by_rows) scan_rows<Ask>(grid, features, box, winners);
  for_each_problem<Ask>(
      grid, box, [&](const Scenarios& pack, const auto& exact, const auto& rough, const auto& ends) {
        const Least<Floats> least =
            by_rows ? Least<Floats>{load_some(winners.objective + pack.position, pack.count),
                                    load_some(winners.index + pack.position, pack.count)}
                    : scan_pack<Ask>(rough, grid, features);
        const PackOutputs to{outputs, pack.position, pack.count};
        store_answers<Ask>(exact, grid, answer_in_list<Ask>(exact, grid, ends, widen(least.index)), to);
        report_scan<Ask>(exact, grid, least, to.wanted(), to.put());
      });
}

void solve(const Grid& grid, const Box& box, const Outputs& outputs, float* scratch) {
  if (grid.is_searched()) {
    search(grid, box, outputs);
  } else if (takes_full_answer(grid, outputs)) {
    FullLoop<ConvexSolver<Doubles>>(grid).solve(box, outputs);
  } else if (ShortList::suits(grid)) {
    solve_short_lists(grid, box, outputs);
  } else {
    with_form(grid, [&]<class Ask>(Ask, auto features) {
      grid.refine ? solve_ranges<Ask>(grid, box, outputs)
                  : solve_lists<Ask>(grid, features, box, outputs, {scratch, scratch + box.scenarios()});
    });
  }
}

void landscape(const Grid& grid, const Box& box, float* cells) {
  if (grid.is_searched()) {
    search_landscape(grid, box, cells);
    return;
  }
  with_form(grid, [&]<class Ask>(Ask, auto features) { fill_landscape<Ask>(grid, features, box, cells); });
}

ISOFLOP_STAGE void solve_convex_draws(const Grid& grid, const Box& box, std::uint32_t position,
                                      const Outputs& plans, const Outputs& outputs) {
  const Scenario scenario = scenario_at(grid, box, position);
  const Ends<Doubles> ends = ends_of(grid, Doubles(scenario.max_memory),
                                     [&](const double* column) { return Doubles(column[position]); });
  const std::uint32_t first = grid.law_row(box, position) + 1;
  with_question(grid.question, [&]<class Ask>(Ask) {
    ProblemReader<Ask> posed(grid);
    const Problem<Doubles>& problems = posed.exact();
    const Problem<Floats>& rough = posed.rough();
    ScenarioOf<Doubles> scenarios = in_every_lane(scenario);
    Planned<Doubles> planned{};
    for (std::uint32_t draw = 0; draw < grid.draw_count; draw += lanes) {
      const std::uint32_t count = lanes_used(grid.draw_count - draw);
      if (posed.read_draws(first + draw, scenarios, draw == 0))
        planned = planned_in(problems, plans.plan_size[position], plans.plan_tokens[position]);
      const Answer<Doubles> answers =
          grid.refine ? answer_in_range<Ask>(problems, rough, grid, ends)
                      : answer_in_list<Ask>(problems, grid, ends,
                                            widen(scan_pack<Ask>(rough, grid, grid.features).index));
      store_answers<Ask>(problems, grid, answers, {outputs, draw, count});
      if (float* regret = outputs[Field::regret]) {
        store_some(regret_of(problems, grid.features, answers, planned), regret + draw, count);
      }
    }
  });
}

void solve_draws(const Grid& grid, const Box& box, std::uint32_t position, const Outputs& plans,
                 const Outputs& outputs) {
  if (grid.is_searched()) {
    search_draws(grid, box, position, plans, outputs);
  } else if (takes_full_answer(grid, outputs)) {
    FullLoop<ConvexSolver<Doubles>>(grid).solve_draws(box, position, plans, outputs);
  } else {
    solve_convex_draws(grid, box, position, plans, outputs);
  }
}

[[gnu::flatten]] void count_quantiles(const float* values, std::uint32_t count, const double* quantiles,
                                      std::uint32_t quantile_count, float* results, std::size_t stride) {
  const CountedRanks ranks(values, count);
  for (std::uint32_t number = 0; number < quantile_count; ++number)
    results[number * stride] = ranks.quantile(quantiles[number]);
}

[[gnu::flatten]] bool all_within(const double* values, std::uint32_t count, double low, double high,
                                 double least, double most) {
  for (std::uint32_t row = 0; row < count; row += lanes) {
    const Doubles x = load_some(values + row, lanes_used(count - row));
    const auto between = [&](double from, double to) { return x >= Doubles(from) && x <= Doubles(to); };
    if (!all(between(low, high)) && !all(between(low, high) || between(least, least) || between(most, most)))
      return false;
  }
  return true;
}

[[gnu::flatten]] void losses(const LawTerms<double>& terms, Features features, const ModelColumns& models,
                             double* results) {
  const auto law = map(terms, [](double term) { return Doubles(term); });
  for (std::uint32_t row = 0; row < models.count; row += lanes) {
    const std::uint32_t count = lanes_used(models.count - row);
    const auto load = [&](const double* column) { return load_some(column + row, count); };
    const Problem<Doubles> data =
        problem_of_data(law, features, load(models.unique_tokens), load(models.repeat_decay));
    store_some(loss_of_model(data, features, load(models.params), load(models.tokens)), results + row, count);
  }
}

[[gnu::flatten]] void tabulate(const Grid& grid, std::uint32_t begin, std::uint32_t end,
                               const TableColumns& columns) {
  const auto law = own_law(grid);
  for (std::uint32_t index = begin; index < end; index += lanes) {
    const std::uint32_t count = lanes_used(end - index);
    const Size<Doubles> size = size_of(load_some(grid.sizes() + index, count), grid.features);
    store_some(grid.question == Question::budget ? size.inverse : size.count, columns.scale + index, count);
    if (columns.term != nullptr)
      store_some(size_term_of_log_worth(law, size.log), columns.term + index, count);
    if (columns.log != nullptr) store_some(size.log, columns.log + index, count);
    if (grid.features.attention) store_some(size.inverse_cube_root, columns.inverse_cube_root + index, count);
  }
}

}  // namespace

extern const SimdKernels table;
const SimdKernels table{ISOFLOP_SIMD_NAME, register_lanes,  tabulate,   solve,
                        solve_draws,       count_quantiles, all_within, losses,
                        run_losses,        landscape,       sum_fit};

}  // namespace isoflop::kernels::ISOFLOP_SIMD
