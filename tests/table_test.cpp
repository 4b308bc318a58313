#include "isoflop/runs.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

Runs runs_in(const std::string& text, const TableOptions& options = {}) {
  const TemporaryFolder folder;
  return read_runs(folder.write("runs.csv", text), options);
}

TEST(Tables, ReadTheSameHoweverTheyAreSaved) {
  for (const char* text : {
           "params,tokens,loss\n1300000,26000000000,2.345\n125000000,1e10,3.1\n",
           "\xEF\xBB\xBF\"N\",\"D\",\"Loss\"\r\n\"1,300,000\",\"26B\",\"2.345\"\r\n\r\n,,\r\n125M,10b,3.1",
           "Loss vs tokens, by params\nexported today\n\nModel Size\tTraining FLOP\tSmoothed "
           "Loss\n1.3M\t2.028e17\t2.345\n125M\t7.5e18\t3.1\n",
           "sep=;\nPARAMETER_COUNT;Tokens;LOSS\r1.300.000;2,6E+10;2,345\r125.000.000;10 000 000 000;3,100\r",
           "params (M), tokens (billions), val/loss, val/loss__MIN, val/loss__MAX\n1.3, 26, 2.345, 1, "
           "9\n125, 10, 3.1, 1, 9\n",
           "note,throughput/total_tokens,throughput/total_gflops,Tokens/Params,evalLoss\n\"a "
           "\"\"b\"\",\nc\",26e9,2.028e8,2e4,2.345\n#x,1e10,7.5e9,80,3.1\n",
           "| params | tokens | loss |\n|---|---|---|\n| 1.3M | 26B | 2.345 |\n| 125M | 10B | 3.1 |\n",
           "params  d   tokens  L   loss\n1300000  64  26e9  2  2.345\n125000000 768 1e10 12 3.1\n",
       }) {
    SCOPED_TRACE(text);
    const Runs runs = runs_in(text);
    ASSERT_EQ(runs.rows.size(), 2U);
    EXPECT_TRUE(near(runs.rows[0].params, 1.3e6, 1e-14));
    EXPECT_TRUE(near(runs.rows[0].tokens, 26e9, 1e-14));
    EXPECT_TRUE(near(runs.rows[1].compute, 7.5e18, 1e-14));
    EXPECT_EQ(runs.rows[0].loss, 2.345);
    EXPECT_EQ(runs.rows[1].loss, 3.1);
  }
}

TEST(Tables, NameEveryRowThatTheyLeaveOut) {
  const Runs runs =
      runs_in("title\nparams,tokens,loss\n1B,20B,2.5\n1B,,2.4\n\n2B,40B,NaN\n2B,0,2\n3B,9B,-1\n4B,80B,2.2\n");
  EXPECT_EQ(runs.skipped_lines, (std::vector<std::size_t>{4, 6, 7, 8}));
  EXPECT_NE(runs.notes.front().find("line 4 (tokens is blank), line 6 (loss is 'NaN')"), std::string::npos);
  EXPECT_EQ(runs.rows.back().line, 9U);
}

TEST(Tables, SayWhyTheyAreAmbiguous) {
  const std::map<std::string, std::string> cases{
      {"params,tokens,train_loss,val_loss\n1B,9B,2,3\n",
       "'train_loss', 'val_loss'; choose one with --loss-column"},
      {"params,tokens,loss\n1,300,000,20B,2.5\n", "line 2 has 5 fields"},
      {"params,tokens,loss\n1B,20B,2.5\n1B,2O0B,2.4\n", "line 3: tokens is '2O0B'"},
      {"params;tokens;loss\n1B;20B;2,5\n2B;9B;2.4\n", "mixes decimal marks"},
      {"params;tokens;loss\n1,300B;20B;3\n", "could be decimal"},
      {"params,tokens,loss\n1.3,26,2.5\n", "other units"},
      {"params,tokens,loss\n1B,20B,2.5\n\"1B,20B,2.5\n2B,9B,3\n", "line 3 opens a quote"},
      {"params,tokens,loss\n125,20B,2.5\n13000,9B,2.4\n", "(M) for millions"},
      {"params,tokens,loss\n446M,20B,2.5\n1.41,9B,2.4\n", "line 3: 'params' is only 1.41"},
      {"params,TFLOPS,loss\n1B,400,2.5\n", "--tokens-column"},
      {"N,embedding_params,D,loss\n1B,1M,20B,2.5\n", "--params-column"},
      {"N,D,L,z_loss\n1B,20B,2.5,0.01\n", "--loss-column"},
      {"params,tokens,accuracy\n1B,20B,0.5\n", "--loss-column"},
      {"1e9,2e10,2.5\n2e9,4e10,2.4\n", "no header"},
      {std::string("\xFF\xFEp\0a\0", 6), "UTF-16"},
      {"", "no header"}};
  for (const auto& entry : cases)
    EXPECT_TRUE(fails_with(entry.second, [&] { runs_in(entry.first); })) << entry.first;
}

TEST(Tables, TakeChosenColumnsAndConditions) {
  const std::string text =
      "set,lr,x,tokens,a,b\nC4,0.001,1B,9B,2,3\nc4,1e-3,2B,9B,4,5\nPile,0.001,3B,9B,6,7\nC4,0.002,4B,9B,8,"
      "9\n";
  TableOptions options{{{"params", "X"}, {"loss", "b"}}, {"set=c4", "lr = 1e-3", "x>1B"}};
  const Runs runs = runs_in(text, options);
  ASSERT_EQ(runs.rows.size(), 1U);
  EXPECT_EQ(runs.rows[0].loss, 5);
  options.where = {"set=c5"};
  EXPECT_TRUE(fails_with("no row meets", [&] { runs_in(text, options); }));
}

TEST(Tables, PointOutComputeThatIsNot6ND) {
  EXPECT_TRUE(runs_in("N,D,C,loss\n1B,10B,6.1e19,2\n").notes.empty());
  EXPECT_NE(runs_in("N,D,C,loss\n1B,10B,6e19,2\n1B,10B,8e19,2\n").notes.at(0).find("line 3"),
            std::string::npos);
}

TEST(Tables, GroupCheckpointsByRun) {
  const Runs runs = runs_in("run,params,tokens,loss\na,1B,1B,3\nb,1B,1B,3\na,1B,2B,2\n");
  EXPECT_EQ(runs.rows[0].group, runs.rows[2].group);
  EXPECT_NE(runs.rows[0].group, runs.rows[1].group);
}

TEST(Tables, TellUnnamedCheckpointsFromSeparateRuns) {
  std::string evenly = "params,tokens,loss\n";
  std::string by_ratio = evenly;
  for (int step = 1; step <= 12; ++step) {
    evenly += "1B," + std::to_string(step) + "B,3\n";
    by_ratio += "1B," + std::to_string(1 << step) + "B,3\n";
  }
  EXPECT_NE(runs_in(evenly).rows.back().group, 0U);
  EXPECT_EQ(runs_in(evenly, {{{"run", "none"}}, {}}).rows.back().group, 0U);
  EXPECT_EQ(runs_in(by_ratio).rows.back().group, 0U);
  EXPECT_NE(runs_in(by_ratio).notes.at(0).find("--run-column"), std::string::npos);
}

TEST(Tables, SkipUnnamedRowNumbers) {
  EXPECT_EQ(runs_in("   params tokens loss\n0  1B 9B 3\n1  2B 9B 2.9\n2  3B 9B 2.8\n").rows.back().params,
            3e9);
}

}  // namespace
}  // namespace isoflop::test
