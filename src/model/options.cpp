#include "model/options.hpp"

namespace isoflop {

const Options& scenario_options() {
  static const Options options{
      {"compute", "FLOP", "Budget for training plus serving", "Question"},
      {"law", "NAME|FILE", "Built-in laws, law files, or all [besiroglu]", "Model and data"},
      {"params", "SIZES", "A range to search, or a list to choose from [1e5:1e15:64]", "Model and data"},
      {"no-refine", "", "Treat a range of sizes as a list", "Model and data"},
      {"unique-tokens", "TOKENS", "Size of the corpus [inf]", "Model and data"},
      {"max-epochs", "EPOCHS", "Most passes over the corpus [inf]", "Model and data"},
      {"repeat-decay", "EPOCHS", "How slowly repeated data loses its worth [the law's own]",
       "Model and data"},
      {"inference-tokens", "TOKENS", "Tokens served over the model's life [0]", "Serving"},
  };
  return options;
}

const Options& cube_options() {
  static const Options options{
      {"landscape", "", "Also store the loss or cost of every size", "Cube"},
  };
  return options;
}

}  // namespace isoflop
