#pragma once

#include <array>

#include "simd/lanes.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

/// The problems of one pack after another. Most axes of a grid change seldom, and what follows from them is
/// kept.
template <class Ask>
class ProblemReader {
 public:
  explicit ProblemReader(const Grid& grid) : grid_(grid) {}

  [[nodiscard]] const Problem<Doubles>& exact() const { return exact_; }
  [[nodiscard]] const Problem<Floats>& rough() const { return rough_; }

  void read(const Scenarios& pack) {
    const bool new_laws = pack.position == 0 || grid_.variants > 1;
    if (new_laws) read_laws(pack);
    update(pack.values, pack.changed, new_laws);
  }

  /// Consecutive draws, from a row of the grid's laws. Returns whether their data differ from the last ones'.
  bool read_draws(std::uint32_t row, ScenarioOf<Doubles>& scenario, bool is_first) {
    load_terms(grid_.laws, row, is_first, exact_.law);
    load_terms(grid_.rough_laws, row, is_first, rough_.law);
    const Doubles& decay = exact_.law.repeat_decay;
    const bool new_decay =
        grid_.own_decay && any(decay < scenario.repeat_decay || decay > scenario.repeat_decay);
    if (new_decay) scenario.repeat_decay = decay;
    ScenarioOf<bool> changed = make_scenario([&](int /*axis*/) { return is_first; });
    changed.repeat_decay = is_first || new_decay;
    update(scenario, changed, true);
    return changed.repeat_decay;
  }

 private:
  template <class T, class Real>
  void load_terms(const LawTerms<const T*>& columns, std::uint32_t row, bool all, LawTerms<Real>& law) const {
    constexpr std::size_t count = sizeof(LawTerms<bool>);
    const auto varies = std::bit_cast<std::array<bool, count>>(grid_.term_varies);
    const auto from = std::bit_cast<std::array<const T*, count>>(columns);
    for (std::size_t term = 0; term < count; ++term) {
      if (all || varies[term]) reinterpret_cast<Real*>(&law)[term] = Real::load(from[term] + row);
    }
  }

  ISOFLOP_STAGE void read_laws(const Scenarios& pack) {
    exact_.law = pack.law.terms(grid_.laws);
    rough_.law = pack.law.terms(grid_.rough_laws);
  }

  void update(const ScenarioOf<Doubles>& values, const ScenarioOf<bool>& changed, bool new_laws) {
    const Features features = grid_.features;
    bool new_goal = changed.goal || (new_laws && Ask::question == Question::target);
    if (changed.unique_tokens || changed.max_epochs || changed.repeat_decay) {
      set_data(values, features, exact_);
      narrow_data(exact_, features, rough_);
      const bool was_starved = std::exchange(is_starved_, any(exact_.cap < Doubles(1)));
      new_goal = new_goal || was_starved || is_starved_;
    }
    if (changed.inference_tokens || changed.context) {
      set_costs(values, features, grid_.attention_scale, exact_);
      narrow_costs(exact_, features, rough_);
    }
    if (new_goal) {
      set_goal<Ask::question>(values, features, exact_);
      narrow_goal(exact_, rough_);
    }
  }

  Problem<Doubles> exact_;
  Problem<Floats> rough_;
  const Grid& grid_;
  bool is_starved_ = false;  ///< Some lane's cap is under one token, which set_goal() acts on.
};

}  // namespace isoflop::kernels::ISOFLOP_SIMD
