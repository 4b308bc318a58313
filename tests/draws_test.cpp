#include "reference/reference.hpp"
#include "solver/selection.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

constexpr std::size_t draw_count = 45;

/// Every constant varies, and some draws have a discount on parameters that the law itself lacks.
Study drawn_study(Settings settings) {
  settings.insert({{"unique-tokens", "100B,inf"}, {"max-epochs", "2,inf"}, {"inference-tokens", "0,1T"}});
  Study study = make_study(settings);
  Random random(7);
  Law& law = study.laws.front();
  for (std::size_t number = 0; number < draw_count; ++number) {
    Constants draw = law.constants;
    for (double* constant : {&draw.E, &draw.A, &draw.alpha, &draw.B, &draw.beta, &draw.repeat_decay})
      *constant *= 1 + (0.02 * random.normal());
    if (number % 5 == 1) draw.excess_decay = 5;
    if (number % 7 == 2) draw.gamma = 0.95;
    if (number % 11 == 3) draw.repeat_decay = 0;
    law.draws.push_back(draw);
  }
  study.quantiles = {0, 0.025, 0.5, 0.9, 1};
  study.keep_draws = true;
  return study;
}

std::vector<Study> drawn_studies() {
  return {drawn_study({{"compute", "1e15,1e21,1e25"}}),
          drawn_study({{"compute", "1e23"}, {"params", "1e8:1e12:300"}, {"no-refine", "true"}}),
          drawn_study({{"target-loss", "1.83,2.1"}, {"context", "0,4096"}}),
          drawn_study({{"match", "70B:1.4T"}})};
}

TEST_P(EveryBackend, SolvesEachDrawAsASweepOfItAloneWould) {
  for (const Study& study : drawn_studies()) {
    const SweepResults all = run(study);
    const std::size_t scenarios = all.summary.scenarios;
    for (std::size_t draw = 0; draw < draw_count; ++draw) {
      Study alone = study;
      alone.laws.front().constants = study.laws.front().draws[draw];
      alone.quantiles.clear();
      alone.keep_draws = false;
      const SweepResults one = run(alone);
      for (const auto& [name, array] : one.variables) {
        for (std::size_t i = 0; i < scenarios; ++i) {
          ASSERT_TRUE(near(value(all, name + "_draw", (draw * scenarios) + i), value(one, name, i), 1e-6))
              << name << ", draw " << draw << ", scenario " << i;
        }
      }
    }
  }
}

/// Returns whether some scenario was feasible under only some of the draws.
bool expect_quantiles_of_the_draws(const Study& study, const SweepResults& results) {
  const std::size_t scenarios = results.summary.scenarios;
  const std::size_t draws = study.draw_count();
  bool some_but_not_all = false;
  for (const std::string name : {"best_params", "best_tokens", "best_loss",
                                 study.question == Question::budget ? "regret" : "total_compute"}) {
    for (std::size_t i = 0; i < scenarios; ++i) {
      std::vector<double> values(draws);
      for (std::size_t draw = 0; draw < draws; ++draw)
        values[draw] = value(results, name + "_draw", (draw * scenarios) + i);
      some_but_not_all |=
          std::erase_if(values, [](double x) { return std::isnan(x); }) > 0 && !values.empty();
      std::ranges::sort(values);
      EXPECT_TRUE(near(value(results, "feasible_share", i),
                       static_cast<double>(values.size()) / static_cast<double>(draws), 1e-7));
      for (std::size_t q = 0; q < study.quantiles.size(); ++q) {
        EXPECT_TRUE(near(value(results, name + "_quantile", (q * scenarios) + i),
                         reference::quantile(values, study.quantiles[q]), 1e-7))
            << name << " of " << draws << " draws";
      }
    }
  }
  return some_but_not_all;
}

TEST_P(EveryBackend, TakesQuantilesOfTheFeasibleDraws) {
  bool some_but_not_all = false;
  for (const Study& study : drawn_studies())
    some_but_not_all |= expect_quantiles_of_the_draws(study, run(study));
  EXPECT_TRUE(some_but_not_all);
}

TEST_P(ScanningBackend, TakesQuantilesOfTiedAndOutlyingDraws) {
  Random random(5);
  for (const std::size_t draws : {1, 2, 129, 1025, 2500}) {
    Study study =
        make_study({{"compute", "1e6,1e19,1e22,1e25,1e27"}, {"unique-tokens", "1T"}, {"max-epochs", "1"}});
    Law& law = study.laws.front();
    law.draws.assign(draws, law.constants);
    for (Constants& draw : law.draws) {
      if (random.chance(0.6)) draw.A *= 1 + (1e-3 * random.normal());
      if (random.chance(0.01)) draw.B *= random.log_uniform(1e-3, 1e3);
    }
    for (int step = 0; step <= 150; ++step) study.quantiles.push_back(step / 150.0);
    study.keep_draws = true;
    expect_quantiles_of_the_draws(study, run(study));
  }
}

TEST_P(EveryBackend, WritesDrawsThatVerifyForAnyTileSize) {
  for (const Study& study : drawn_studies()) {
    expect_verified(study);
    SweepOptions small = options();
    small.tile_size = 3;
    EXPECT_TRUE(same_bits(run(study), sweep_in_memory(study, small)));
  }
}

TEST(QuantileSelector, AgreesWithSortingOnTiesAndExtremes) {
  Random random(3);
  const std::array quantiles{0.0, 1e-3, 0.025, 0.1, 0.3, 0.5, 0.9, 0.975, 1.0};
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> values(static_cast<std::size_t>(random.log_uniform(1, 5000)));
    const std::array special{0.0, 4e12, infinity, not_a_number};
    const double spread = random.log_uniform(1.000001, 1e20);
    for (float& x : values)
      x = static_cast<float>(random.chance(trial % 4 / 4.0) ? special[trial / 4 % 4]
                                                            : random.log_uniform(1, spread));
    std::vector<double> sorted(values.begin(), values.end());
    std::erase_if(sorted, [](double x) { return std::isnan(x); });
    std::ranges::sort(sorted);

    for (const kernels::SimdKernels* simd : kernels::available_simd_kernels()) {
      QuantileSelector selector(*simd);
      std::array<float, quantiles.size()> together{};
      selector.select(values, quantiles, together.data(), 1);
      for (std::size_t q = 0; q < quantiles.size(); ++q) {
        float alone = 0;
        selector.select(values, {&quantiles[q], 1}, &alone, 1);
        for (const float selected : {together[q], alone})
          ASSERT_TRUE(near(selected, reference::quantile(sorted, quantiles[q]), 1e-7)) << trial << simd->name;
      }
    }
  }
}

}  // namespace
}  // namespace isoflop::test
