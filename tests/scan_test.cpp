// The float64 check of the winner would hide a broken scan, so these look at the scan's and the reduction's
// own output.

#include <algorithm>
#include <cmath>

#include "solver/contract.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

/// Against the reference's value at every size, with no use of convexity.
void expect_scan_is_right(const Settings& settings, const SweepOptions& options) {
  Study study = make_study(settings);
  study.refine = false;
  study.derived = {Field::scan_index};
  const SweepResults results = sweep_in_memory(study, options);
  const Layout layout(study);
  const Box whole = layout.whole(false);
  const bool budget = study.question == Question::budget;

  for (std::size_t position = 0; position < layout.scenarios(); ++position) {
    const std::size_t law = position / volume(whole);
    const Index index = index_in(whole, position % volume(whole));
    SCOPED_TRACE(layout.name_of(law, index, false));
    reference::Case problem = case_at(layout, law, index);
    double least = infinity;
    for (const double size : problem.listed) least = std::min(least, problem.run(size).objective);

    const double found = value(results, "scan_objective", position);
    if (least == infinity) {
      ASSERT_TRUE(std::isnan(found));
      continue;
    }
    const auto winner = static_cast<std::size_t>(value(results, "scan_index", position));
    ASSERT_LT(winner, problem.listed.size());
    ASSERT_LE(cell_allowance(problem, problem.listed[winner]).share_used(found), 1)
        << found << " for " << least;
    // A cost is as good as the least if it is for a target that is looser by the cells' own allowance.
    if (!budget) problem.scenario.goal *= 1 + 1e-5;
    ASSERT_LE(problem.run(problem.listed[winner]).objective, least * (1 + 1e-6));
  }
}

TEST_P(ScanningBackend, FindsTheLeastCellForAnySizeCount) {
  for (const char* sizes :
       {"8B", "1B,3B,70B", "1e7:1e13:31", "1e7:1e13:64", "1e7:1e13:257", "1e7:1e13:2500"}) {
    SCOPED_TRACE(sizes);
    expect_scan_is_right({{"law", "besiroglu,muennighoff,kaplan"},
                          {"compute", "1e19,3e22,1e26"},
                          {"unique-tokens", "1e10,1e12,inf"},
                          {"max-epochs", "0.5,1,4,inf"},
                          {"repeat-decay", "0,4,1e6,inf"},
                          {"inference-tokens", "0,1e13"},
                          {"params", sizes}},
                         options());
  }
}

TEST_P(ScanningBackend, FindsTheCheapestCellWithAndWithoutAttention) {
  for (const char* sizes : {"1B,3B,70B", "1e7:1e13:64", "1e7:1e13:257"}) {
    for (const char* context : {"0", "0,32768"}) {
      SCOPED_TRACE(sizes);
      Settings settings{{"law", "besiroglu,muennighoff,kaplan"},
                        {"target-loss", "1.9,2.2,3"},
                        {"unique-tokens", "1e10,1e12,inf"},
                        {"max-epochs", "1,4,inf"},
                        {"repeat-decay", "0,4,1e6"},
                        {"inference-tokens", "0,1e13"},
                        {"context", context},
                        {"params", sizes}};
      expect_scan_is_right(settings, options());
      settings.erase("target-loss");
      settings["compute"] = "1e20,1e25";
      expect_scan_is_right(settings, options());
    }
  }
}

TEST_P(ScanningBackend, SharesRowsAcrossManyEpochCaps) {
  expect_scan_is_right({{"compute", "1e22,1e25"},
                        {"unique-tokens", "1e11"},
                        {"max-epochs", "0.01:1000:37"},
                        {"inference-tokens", "0,1e11,1e12"},
                        {"params", "1e7:1e13:700"}},
                       options());
}

TEST_P(ScanningBackend, FindsTheLeastOfTenMillionSizes) {
  expect_scan_is_right({{"compute", "1e25"},
                        {"unique-tokens", "1T"},
                        {"max-epochs", "1,inf"},
                        {"params", "1e7:1e13:1e7"},
                        {"no-refine", "true"}},
                       options());
}

/// Sizes this close tie in float32, and at these budgets serving takes all but a trace.
TEST_P(ScanningBackend, ChoosesFromAShortListAsFloat64Does) {
  for (const char* sizes : {"1B,8B,70B,405B", "7B,7.00001B,7.00002B,8B"}) {
    for (const char* compute : {"1e19:1e27:300", "1.39999e24:1.40001e24:300:lin"}) {
      const Study study = make_study({{"compute", compute},
                                      {"params", sizes},
                                      {"unique-tokens", "0.5T,4T"},
                                      {"max-epochs", "1,4"},
                                      {"inference-tokens", "0,100T"}});
      const SweepResults found = sweep_in_memory(study, options());
      SweepOptions plain;
      plain.backend = "reference";
      const SweepResults expected = sweep_in_memory(study, plain);
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(found.variables.at("best_params").floats()),
                                     std::as_bytes(expected.variables.at("best_params").floats())))
          << sizes << " at " << compute;
    }
  }
}

}  // namespace
}  // namespace isoflop::test
