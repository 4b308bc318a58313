// The cases in tests/golden were solved in 50-digit arithmetic.

#include "base/numbers.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

Settings golden_settings(const Record& row, const std::string& size_count) {
  Settings settings{{"law", row.at("law")},
                    {"unique-tokens", row.at("unique_tokens")},
                    {"max-epochs", row.at("max_epochs")},
                    {"repeat-decay", row.at("repeat_decay")},
                    {"inference-tokens", row.at("inference_tokens")},
                    {"params", row.at("min_params") + ":" + row.at("max_params") + ":" + size_count}};
  if (row.contains("compute")) settings["compute"] = row.at("compute");
  if (row.contains("target_loss")) settings["target-loss"] = row.at("target_loss");
  if (row.contains("context")) settings["context"] = row.at("context");
  return settings;
}

void expect_golden(const SweepResults& results, const Record& row) {
  SCOPED_TRACE(row.at("line"));
  const std::string objective = row.contains("compute") ? "best_loss" : "total_compute";
  EXPECT_TRUE(near(value(results, objective), std::stod(row.at(objective)), 1e-6));
  const bool sharp = row.at("sharp") == "1";
  const int compared = sharp ? 15 : status::infeasible;
  EXPECT_EQ(status_at(results) & compared, std::stoi(row.at("status")) & compared);
  if (!sharp) return;
  EXPECT_TRUE(near(value(results, "best_params"), std::stod(row.at("best_params")), 1e-5));
  EXPECT_TRUE(near(value(results, "best_tokens"), std::stod(row.at("best_tokens")), 1e-5));
}

TEST_P(EveryBackend, MatchesGoldenOptimaForAnySizeCount) {
  for (const auto& [name, count] :
       {std::pair{"budget.csv", 400U}, {"target.csv", 120U}, {"context.csv", 60U}}) {
    const std::vector<Record> rows = golden(name);
    ASSERT_EQ(rows.size(), count);
    for (const char* sizes : {"2", "64", "1001"}) {
      for (const Record& row : rows) expect_golden(run(golden_settings(row, sizes)), row);
    }
  }
}

TEST_P(EveryBackend, MatchesGoldenLosses) {
  const std::vector<Record> rows = golden("loss.csv");
  ASSERT_EQ(rows.size(), 100U);
  for (const Record& row : rows) {
    SCOPED_TRACE(row.at("line"));
    const SweepResults results =
        run({{"law", row.at("law")},
             {"compute", format_exact(6 * std::stod(row.at("params")) * std::stod(row.at("tokens")))},
             {"params", row.at("params")},
             {"unique-tokens", row.at("unique_tokens")},
             {"repeat-decay", row.at("repeat_decay")},
             {"landscape", "true"}});
    EXPECT_TRUE(near(value(results, "best_loss"), std::stod(row.at("loss")), 1e-6));
    EXPECT_TRUE(near(value(results, "loss"), std::stod(row.at("loss")), 1e-6));
  }
}

}  // namespace
}  // namespace isoflop::test
