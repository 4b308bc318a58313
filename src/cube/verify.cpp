#include "isoflop/verify.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/blocks.hpp"
#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cube/scenarios.hpp"
#include "cube/slice.hpp"
#include "solver/check.hpp"

namespace isoflop {
namespace {

/// A sample is some runs of neighbouring values from all over the cube, and its corners.
struct Sample {
  std::uint64_t runs = 256;
  std::uint64_t run_length = 16;
  std::uint64_t corners = 4096;
  std::uint64_t draw_solves = 100'000;  ///< The draws of about this many solves are checked.
};

/// Brute force is a thousand times slower than the convex reference.
Sample sample_for(const Study& study) {
  const bool convex =
      std::ranges::all_of(study.laws, [](const Law& law) { return law.family == Family::chinchilla; });
  if (convex) return {};
  const bool takes_many_solves =
      study.training_only || std::ranges::count(study.derived, Field::data_wall) > 0;
  return takes_many_solves ? Sample{12, 1, 4, 1000} : Sample{128, 1, 32, 1000};
}

struct Checked {
  const DataVariable* variable;
  Meaning meaning;
  const Coordinate* labels;  ///< Its quantiles, draws or sizes; null if it has none.
};

struct Block {
  std::vector<std::uint32_t> starts;
  std::vector<std::uint32_t> counts;
};

/// Checks the optima, or the landscape. A place is a point of every dimension but those of quantiles and
/// draws.
class CubeChecker {
 public:
  CubeChecker(const CubeReader& cube, const FileScenarios& scenarios, std::vector<Checked> variables,
              unsigned threads, Verdict& verdict)
      : cube_(cube),
        scenarios_(scenarios),
        variables_(std::move(variables)),
        threads_(threads),
        verdict_(verdict) {
    std::vector<int> outer = scenarios.dimensions();
    for (const auto& [variable, meaning, labels] : variables_) {
      for (const int dimension : variable->dimensions) {
        if (meaning.layer == Layer::point || dimension != labels->dimension) outer.push_back(dimension);
      }
      if (needs_draws(meaning)) draws_ = cube.study().draw_count();
    }
    for (int dimension = 0; dimension < std::ssize(cube.schema().dimensions); ++dimension) {
      is_outer_.push_back(std::ranges::count(outer, dimension) > 0);
      lengths_.push_back(
          is_outer_.back() ? static_cast<std::uint32_t>(cube.schema().dimensions[dimension].length) : 1);
      places_ *= lengths_.back();
    }
  }

  void check_all() {
    const Blocks blocks(lengths_,
                        std::min((1 << 16) / (1 + draws_), places_ / (std::uint64_t{4} * threads_)));
    check(blocks.count(), 1, [&](std::uint64_t number) { return block_of(blocks, number); });
  }

  void check_sample() {
    if (places_ <= sample_.runs * sample_.run_length && places_ * draws_ <= sample_.draw_solves) {
      check_all();
      return;
    }
    const Blocks runs(lengths_, sample_.run_length);
    const std::vector<Block> points = telling_points();
    const std::uint64_t count = std::min(sample_.runs, runs.count());
    const std::uint64_t stretch = runs.count() / count;
    const std::uint64_t draw_period =
        (std::min(places_, count * sample_.run_length) * draws_ / sample_.draw_solves) | 1U;
    check(count + points.size(), draw_period, [&](std::uint64_t number) {
      if (number >= count) return points[number - count];
      const std::uint64_t first = (number * stretch) + (number * (runs.count() % count) / count);
      return block_of(runs, first + (scramble(number) % stretch));
    });
  }

 private:
  [[nodiscard]] Block block_of(const Blocks& blocks, std::uint64_t number) const {
    Block block{lengths_, lengths_};
    blocks.locate(number, block.starts, block.counts);
    return block;
  }

  /// The corners, and the middle of the cube at labels that its study lacks.
  [[nodiscard]] std::vector<Block> telling_points() const {
    const std::vector<std::uint32_t> ones(lengths_.size(), 1);
    std::vector<Block> points{{std::vector<std::uint32_t>(lengths_.size()), ones}};
    Block middle = points.front();
    for (std::size_t dimension = 0; dimension < lengths_.size(); ++dimension) {
      middle.starts[dimension] = lengths_[dimension] / 2;
      for (std::size_t corner = lengths_[dimension] > 1 && points.size() < sample_.corners ? points.size()
                                                                                           : 0;
           corner-- > 0;)
        points.emplace_back(points[corner]).starts[dimension] = lengths_[dimension] - 1;
    }
    for (const auto& [coordinate, indices] : scenarios_.changes()) {
      if (coordinate->dimension == Coordinate::scalar || !is_outer_[coordinate->dimension]) continue;
      for (const std::uint32_t index : std::span(indices).first(std::min(indices.size(), sample_.runs)))
        points.emplace_back(middle).starts[coordinate->dimension] = index;
    }
    return points;
  }

  /// Checks every value of `count` blocks, and the draws of one place in `draw_period`.
  template <class BlockAt>
  void check(std::uint64_t count, std::uint64_t draw_period, BlockAt block_at) {
    run_tasks(threads_, count, [&] {
      return [&](std::uint64_t number) {
        const Verdict part = check_block(block_at(number), number * sample_.run_length, draw_period);
        const std::scoped_lock lock(mutex_);
        verdict_.merge(part);
      };
    });
  }

  [[nodiscard]] Verdict check_block(const Block& block, std::uint64_t turn, std::uint64_t draw_period) const {
    const std::size_t rank = lengths_.size();
    Selection selection(rank);
    for (std::size_t dimension = 0; dimension < rank; ++dimension) {
      const bool is_used = std::ranges::any_of(variables_, [&](const Checked& one) {
        return has_dimension(*one.variable, static_cast<int>(dimension));
      });
      selection[dimension].resize(is_outer_[dimension] || !is_used
                                      ? block.counts[dimension]
                                      : cube_.schema().dimensions[dimension].length);
      std::iota(selection[dimension].begin(), selection[dimension].end(), block.starts[dimension]);
    }
    std::vector<Values> read;
    read.reserve(variables_.size());
    for (const Checked& one : variables_) read.push_back(cube_.read(*one.variable, selection));

    Verdict verdict;
    std::vector<std::uint32_t> place(rank);
    std::vector<std::uint32_t> indices(rank);
    std::vector<Stored> stored;
    const std::function<std::string()> name = [&] { return name_of(indices); };
    for (bool more = true; more; more = next_index(place, block.counts) >= 0, ++turn) {
      std::ranges::transform(place, block.starts, indices.begin(), std::plus());
      checkpoint();
      stored.clear();
      for (std::size_t i = 0; i < variables_.size(); ++i) {
        if (turn % draw_period == 0 || !needs_draws(variables_[i].meaning))
          add_values(variables_[i], read[i], place, indices, stored);
      }
      const FileScenarios::Point point = scenarios_.at(indices);
      check_scenario(point.study, point.law, point.variant,
                     {point.scenario, {point.study.params.front(), point.study.params.back()}}, stored, name,
                     verdict);
    }
    return verdict;
  }

  void add_values(const Checked& one, const Values& values, std::vector<std::uint32_t>& place,
                  const std::vector<std::uint32_t>& indices, std::vector<Stored>& stored) const {
    const Coordinate* labels = one.labels;
    if (labels == nullptr || labels->dimension == Coordinate::scalar || is_outer_[labels->dimension]) {
      stored.push_back({&one.variable->name, one.meaning,
                        labels == nullptr ? 0 : (*labels->numbers)[labels->index_at(indices)],
                        values.at(place)});
      return;
    }
    for (std::uint32_t& layer = place[labels->dimension]; layer < labels->size(); ++layer)
      stored.push_back({&one.variable->name, one.meaning, (*labels->numbers)[layer], values.at(place)});
    place[labels->dimension] = 0;
  }

  [[nodiscard]] std::string name_of(std::span<const std::uint32_t> indices) const {
    std::vector<std::string> parts;
    for (const Coordinate& one : cube_.schema().coordinates) {
      const bool always = one.name == "law" || one.name == "compute" || one.name == "target_loss";
      if (!always && (one.dimension == Coordinate::scalar || !is_outer_[one.dimension])) continue;
      const std::size_t index = one.index_at(indices);
      parts.push_back(one.name + "=" +
                      (one.numbers ? format_exact((*one.numbers)[index]) : one.texts[index]));
    }
    return join(parts);
  }

  const CubeReader& cube_;
  const FileScenarios& scenarios_;
  std::vector<Checked> variables_;
  unsigned threads_;
  Verdict& verdict_;
  Sample sample_ = sample_for(cube_.study());
  std::vector<bool> is_outer_;
  std::vector<std::uint32_t> lengths_;
  std::uint64_t places_ = 1;
  std::uint64_t draws_ = 0;
  std::mutex mutex_;
};

}  // namespace

Verdict verify(const std::filesystem::path& cube, const VerifyOptions& options) {
  const CubeReader reader(cube);
  const FileScenarios scenarios(reader);
  Verdict verdict;
  for (const FileScenarios::Change& change : scenarios.changes())
    verdict.changed_labels.push_back(change.coordinate->name);

  std::array<std::vector<Checked>, 2> optima_and_landscape;
  const Layout layout(reader.study());
  for (const Variable& swept : layout.variables()) {
    const DataVariable* variable = reader.schema().variable(swept.name);
    if (variable == nullptr) {
      verdict.missing_variables.push_back(swept.name);
      continue;
    }
    const char* own = swept.meaning().own_coordinate();
    optima_and_landscape[swept.is_landscape() ? 1 : 0].push_back(
        {variable, swept.meaning(), own == nullptr ? nullptr : &scenarios.own_labels(own)});
  }
  if (verdict.missing_variables.size() == layout.variables().size())
    throw std::runtime_error(
        formatted("{} cannot be checked, as it has none of its study's variables", in_quotes(cube.string())));
  for (const std::vector<Checked>& variables : optima_and_landscape) {
    if (variables.empty()) continue;
    CubeChecker checker(reader, scenarios, variables, thread_count(options.threads), verdict);
    options.all ? checker.check_all() : checker.check_sample();
  }
  return verdict;
}

}  // namespace isoflop
