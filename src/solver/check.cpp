#include "solver/check.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "model/law_options.hpp"
#include "solver/contract.hpp"

namespace isoflop {
namespace {

/// Of the reference's optima: finer than a stored value, and a two-hundredth of what the contract allows.
constexpr double resolution = 5.1e-8;

class Checker {
 public:
  Checker(const std::function<std::string()>& place, Verdict& verdict) : place_(place), verdict_(verdict) {}

  void check_cell(const reference::Case& problem, const Stored& stored) {
    record(stored, cell_allowance(problem, stored.label));
  }

  void check_optima(ExpectedAnswers expected, std::span<const Stored> values) {
    for (const Stored& stored : values)
      compare(stored, expected.value(stored.meaning, stored.label), expected.point(),
              expected.sources(stored.meaning, stored.label));
    check_coherence(expected.point(), values);
  }

 private:
  /// A value drawn from several solves is excused if any of them is.
  void compare(const Stored& stored, double expected, const Expected& point,
               std::span<const Expected> sources) {
    const Field field = stored.meaning.field;
    const Allowance allowance = usual_allowance(field, expected, sources.size() == 1 ? sources[0] : point);
    for (const Expected& source : sources) {
      if (allowance.share_used(stored.value) <= 1) break;
      if (field == Field::status) {
        if (stored.value < 128 && status_is_excused(static_cast<int>(stored.value), source)) return;
        continue;
      }
      // Regret is that of the point plan, and is no better defined than its size.
      const bool vague_plan =
          field == Field::regret && lenient_allowance(Field::best_params, 1, point).high == infinity;
      const Allowance lenient =
          vague_plan ? Allowance::anything(expected, true) : lenient_allowance(field, expected, source);
      if (lenient.share_used(stored.value) <= 1) return;
    }
    record(stored, allowance);
  }

  /// What holds even where the size is ambiguous: the values describe one run, which is as good as the best.
  void check_coherence(const Expected& point, std::span<const Stored> values) {
    std::array<double, 4> run{};
    std::size_t found = 0;
    for (const Stored& stored : values) {
      if (stored.meaning.layer != Layer::point || stored.meaning.field > Field::status) continue;
      run[static_cast<std::size_t>(stored.meaning.field)] = stored.value;
      ++found;
    }
    if (found < run.size()) return;
    const auto [params, tokens, loss, bits] = run;
    const bool infeasible = std::floor(bits / 2) * 2 != bits;
    if (std::isnan(params) != infeasible || std::isnan(tokens) != infeasible ||
        std::isnan(loss) != infeasible) {
      fail("the status and the values disagree on feasibility");
    } else if (!achieves_optimum(params, tokens, point)) {
      fail(formatted("{} parameters on {} tokens is not an optimum", format_number(params, 8),
                     format_number(tokens, 8)));
    }
  }

  void record(const Stored& stored, const Allowance& allowance) {
    const double share = allowance.share_used(stored.value);
    const bool right = share <= 1;
    if (!right)
      fail(formatted("{} is {} but should be {}", *stored.name, format_number(stored.value, 9),
                     format_number(allowance.expected, 9)));
    const Field field = stored.meaning.field;
    if (field == Field::status) return;
    // Money is as accurate as the cost that it is a difference of.
    const double scale = describe(field).accuracy == Accuracy::money
                             ? (allowance.high - allowance.expected) * 1e5
                             : allowance.expected;
    const double error = std::abs(stored.value - allowance.expected) / (field == Field::regret ? 1 : scale);
    Verdict::Worst& worst = verdict_.worst[*stored.name];
    worst.share = std::max(worst.share, right || share > 1 ? share : infinity);
    if (!right || std::isfinite(error))
      worst.error = std::max(worst.error, std::isnan(error) ? infinity : error);
  }

  void fail(const std::string& what) {
    if (verdict_.wrong++ == 0) verdict_.first_wrong = formatted("at {}, {}", place_(), what);
  }

  const std::function<std::string()>& place_;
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

void check_scenario(const Study& study, const Law& law, const Variant& variant, const Row& row,
                    std::span<const Stored> values, const std::function<std::string()>& place,
                    Verdict& verdict) {
  if (values.empty() || !row.is_whole()) return;
  ++verdict.checked;
  Checker checker(place, verdict);
  if (values.front().meaning.is_landscape()) {
    checker.check_cell(case_of(study, law, at_variant(law.constants, law, study, variant), row),
                       values.front());
  } else {
    checker.check_optima(
        {study, law, variant, row,
         values.front().meaning.field == Field::best_params ? values.front().value : 0, resolution},
        values);
  }
}

void check_value(const TileData& data, std::size_t position, bool with_draws, Verdict& verdict) {
  const Layout& layout = data.layout;
  const Index index = index_in(data.tile.box, position);
  std::vector<Stored> values;
  for (const Variable& variable : layout.variables()) {
    if (!data.holds(variable) || describe(variable.field).accuracy == Accuracy::unchecked ||
        (!with_draws && (needs_draws(variable.meaning()) ||
                         (variable.field == Field::data_wall && layout.most_slots() > 0))))
      continue;
    for (std::size_t layer = 0; layer < variable.layers; ++layer) {
      const double label = data.tile.landscape ? layout.study().params[index[Box::size_axis]]
                                               : layout.label_of(variable, layer);
      values.push_back({&variable.name, variable.meaning(), label, data.get(variable, position, layer)});
    }
  }
  check_scenario(
      layout.study(), layout.study().laws[data.tile.law], layout.variant(index),
      layout.row(data.tile.law, index), values,
      [&] { return layout.name_of(data.tile.law, index, data.tile.landscape); }, verdict);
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
