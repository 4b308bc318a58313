#include "plan/built.hpp"

#include "base/numbers.hpp"
#include "plan/plan_rows.hpp"

namespace isoflop {

bool is_mixture(const Solution& solution) { return solution.total_params > solution.params * (1 + 1e-6); }

std::optional<Built> build(const Study& study, const Law& law, const Solution& best, ShapeOptions options) {
  if (!best.feasible() || is_mixture(best)) return std::nullopt;
  const Law as_chosen = with_choices(law, best.choices);
  const RowSolver solver(study, as_chosen);
  Row row = row_of(study, law);
  const Interval sizes = study.refines() ? row.sizes : any_size;
  const double largest = std::min(sizes.high, row.scenario.max_memory / study.bytes_per_param);
  // A plan on the edge of what is feasible can be rounded only one way.
  for (const Interval allowed :
       {Interval{sizes.low, largest}, {best.params, largest}, {sizes.low, best.params}}) {
    options.allowed = allowed;
    const Decoder decoder = find_shape(best.params, options);
    row.sizes = {options.size_of(decoder), options.size_of(decoder)};
    const Solution solution = solver.solve(study.question, {&row, 1}, RowSolver::Sizes::any).front();
    if (solution.feasible()) return Built{decoder, solution};
  }
  reject("<shape=true>: no shape near {} parameters is feasible here; loosen a limit",
         format_count(best.params, 3));
}

}  // namespace isoflop
