#include "model/options.hpp"

#include <algorithm>

namespace isoflop {

const Options& scenario_options() {
  constexpr std::string_view question = "Question (give one)";
  constexpr std::string_view model = "Model and data";
  constexpr std::string_view hardware = "Hardware";
  constexpr std::string_view serving = "Serving";
  static const Options options{
      {"compute", "FLOP", "The least loss for this much training plus serving", question},
      {"days", "DAYS", "The same, for this long on --gpus", question},
      {"dollars", "USD", "The same, for this much money at --price", question},
      {"target-loss", "LOSS", "The least training plus serving that reaches this loss", question},
      {"match", "SIZE:TOKENS", "The same, for the loss of this model on fresh data", question},

      {"law", "NAME|FILE", "Built-in laws, law files, or all [besiroglu]", model},
      {"params", "SIZES", "A range to search, or a list to choose from [1e5:1e15:64]", model},
      {"no-refine", "", "Treat a range of sizes as a list", model},
      {"max-memory", "BYTES", "The weights must fit in this, as in 80GB", model},
      {"bytes-per-param", "BYTES", "For --max-memory [2]", model},
      {"unique-tokens", "TOKENS", "Size of the corpus [inf]", model},
      {"max-epochs", "EPOCHS", "Most passes over the corpus [inf]", model},
      {"repeat-decay", "EPOCHS", "How slowly repeated data loses its worth [the law's own]", model},
      {"context", "TOKENS", "Context length, to count attention's cost [0]", model},
      {"aspect", "RATIO", "Width over depth, for --context [128]", model},
      {"within", "MARGIN", "How much worse 'nearly as good' is: loss, or share of cost [0.01]", model},

      {"quantiles", "SHARES", "Quantiles over a fitted law's draws, as in 0.025,0.5,0.975", model},
      {"draws", "N", "Use only the first N draws", model},

      {"gpu", "NAME|FLOP/S", "h100, a100, b200 and others, or a peak rate such as 989T", hardware},
      {"gpus", "COUNT", "How many", hardware},
      {"mfu", "SHARE", "Share of the peak that training reaches [0.4]", hardware},
      {"price", "USD", "Per GPU-hour", hardware},

      {"inference-tokens", "TOKENS", "Tokens served over the model's life, at training's cost per FLOP [0]",
       serving},
      {"requests", "COUNT", "Or: requests served over its life", serving},
      {"input-tokens", "TOKENS", "Per request", serving},
      {"output-tokens", "TOKENS", "Per request", serving},
      {"serving-gpu", "NAME|FLOP/S", "[--gpu]", serving},
      {"serving-price", "USD", "Per GPU-hour [--price]", serving},
      {"prefill-mfu", "SHARE", "On input tokens [--mfu]", serving},
      {"decode-mfu", "SHARE", "On output tokens [--mfu]", serving},
  };
  return options;
}

Options scenario_options(std::initializer_list<std::string_view> names) {
  Options options = scenario_options();
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::find(names, option.name) == names.end(); });
  return options;
}

const Options& cube_options() {
  static const Options options{
      {"landscape", "", "Also store the loss or cost of every size", "Cube"},
      {"keep-draws", "", "Also store the answer under every draw", "Cube"},
      {"with", "NAMES", "Also store epochs, tokens_per_param, training_compute, serving_compute, band or all",
       "Cube"},
  };
  return options;
}

}  // namespace isoflop
