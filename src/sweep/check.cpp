#include "sweep/check.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "sweep/contract.hpp"

namespace isoflop {
namespace {

class Checker {
 public:
  Checker(const TileData& data, std::size_t position, Verdict& verdict)
      : data_(data),
        layout_(data.layout),
        position_(position),
        index_(index_in(data.tile.box, position)),
        verdict_(verdict) {}

  void check_cell() {
    const reference::Case problem = case_at(layout_, data_.tile.law, index_);
    const Variable& variable = layout_.variables().back();
    record(variable, data_.get(variable, position_),
           cell_allowance(problem, problem.sizes[index_[Box::size_axis]]));
  }

  void check_optima(bool with_draws) {
    const Expected point(case_at(layout_, data_.tile.law, index_));
    const std::vector<Expected> draws =
        with_draws ? expected_draws(layout_, data_.tile.law, point) : std::vector<Expected>{};
    for (const Variable& variable : layout_.variables()) {
      const bool pooled = variable.layer == Layer::quantile || variable.field == Field::feasible_share;
      const bool from_scan = variable.field == Field::scan_index || variable.field == Field::scan_objective;
      if (!data_.holds(variable) || from_scan || (draws.empty() && (pooled || variable.layer == Layer::draw)))
        continue;
      const std::vector<double> expected = expected_values(layout_.study(), variable, point, draws);
      for (std::size_t layer = 0; layer < expected.size(); ++layer) {
        const std::span<const Expected> sources =
            pooled ? std::span(draws) : std::span(variable.layer == Layer::draw ? &draws[layer] : &point, 1);
        compare(variable, data_.get(variable, position_, layer), expected[layer], point, sources);
      }
    }
    check_coherence(point);
  }

 private:
  /// A value drawn from several solves is excused if any of them is.
  void compare(const Variable& variable, double stored, double expected, const Expected& point,
               std::span<const Expected> sources) {
    const Field field = variable.field;
    const Allowance allowance = usual_allowance(field, expected, sources.size() == 1 ? sources[0] : point);
    for (const Expected& source : sources) {
      if (allowance.share_used(stored) <= 1) break;
      if (field == Field::status) {
        if (status_is_excused(static_cast<int>(stored), source)) return;
        continue;
      }
      // Regret is that of the point plan, and is no better defined than its size.
      const bool vague_plan =
          field == Field::regret && lenient_allowance(Field::best_params, 1, point).high == infinity;
      const Allowance lenient =
          vague_plan ? Allowance::anything(expected, true) : lenient_allowance(field, expected, source);
      if (lenient.share_used(stored) <= 1) return;
    }
    record(variable, stored, allowance);
  }

  /// What holds even where the size is ambiguous: the values describe one run, which is as good as the best.
  void check_coherence(const Expected& point) {
    const auto stored = [&](Field field) { return data_.get(*layout_.find(field), position_); };
    const double params = stored(Field::best_params);
    const double tokens = stored(Field::best_tokens);
    const bool infeasible = (static_cast<int>(stored(Field::status)) & status::infeasible) != 0;
    if (std::isnan(params) != infeasible || std::isnan(tokens) != infeasible ||
        std::isnan(stored(Field::best_loss)) != infeasible) {
      fail("the status and the values disagree on feasibility");
    } else if (!achieves_optimum(params, tokens, point)) {
      fail(fmt::format("{} parameters on {} tokens is not an optimum", format_number(params, 8),
                       format_number(tokens, 8)));
    }
  }

  void record(const Variable& variable, double stored, const Allowance& allowance) {
    const double share = allowance.share_used(stored);
    const bool right = share <= 1;
    if (!right)
      fail(fmt::format("{} is {} but should be {}", variable.name, format_number(stored, 9),
                       format_number(allowance.expected, 9)));
    if (variable.field == Field::status) return;
    const double error =
        std::abs(stored - allowance.expected) / (variable.field == Field::regret ? 1 : allowance.expected);
    Verdict::Worst& worst = verdict_.worst[variable.name];
    worst.share = std::max(worst.share, right || share > 1 ? share : infinity);
    if (!right || std::isfinite(error))
      worst.error = std::max(worst.error, std::isnan(error) ? infinity : error);
  }

  void fail(const std::string& what) {
    if (verdict_.wrong++ == 0)
      verdict_.first_wrong =
          fmt::format("at {}, {}", layout_.name_of(data_.tile.law, index_, data_.tile.landscape), what);
  }

  const TileData& data_;
  const Layout& layout_;
  std::size_t position_;
  Index index_;
  Verdict& verdict_;
};

}  // namespace

void Verdict::merge(const Verdict& other) {
  if (wrong == 0) first_wrong = other.first_wrong;
  checked += other.checked;
  wrong += other.wrong;
  for (const auto& [name, theirs] : other.worst) {
    Worst& ours = worst[name];
    ours = {std::max(ours.error, theirs.error), std::max(ours.share, theirs.share)};
  }
}

void check_value(const TileData& data, std::size_t position, bool with_draws, Verdict& verdict) {
  ++verdict.checked;
  Checker checker(data, position, verdict);
  if (data.tile.landscape) {
    checker.check_cell();
  } else {
    checker.check_optima(with_draws);
  }
}

std::vector<Index> corners_in(const Layout& layout, const Tile& tile) {
  const Box whole = layout.whole(tile.landscape);
  std::vector<Index> corners{Index{}};
  for (int axis = 0; axis < Box::axes; ++axis) {
    const std::uint32_t last = whole.count[axis] - 1;
    std::vector<Index> longer;
    for (Index corner : corners) {
      if (tile.box.start[axis] == 0) longer.push_back(corner);
      corner[axis] = last;
      if (last > 0 && tile.box.start[axis] + tile.box.count[axis] > last) longer.push_back(corner);
    }
    corners = std::move(longer);
  }
  return corners;
}

std::size_t sampled_position(const Tile& tile, std::uint64_t number) {
  std::uint64_t seed = tile.law;
  for (const std::uint32_t start : tile.box.start) seed = scramble(seed) + start;
  return scramble(scramble(seed) + number) % volume(tile.box);
}

}  // namespace isoflop
