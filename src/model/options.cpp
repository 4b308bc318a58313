#include "model/options.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/fields.hpp"

namespace isoflop {
namespace {

Options make_scenario_options() {
  using namespace groups;  // NOLINT(google-build-using-namespace)
  Options options;
  for (const AxisInfo& axis : all_axes()) {
    if (!axis.option.name.empty()) options.push_back(axis.option);
  }
  options =
      options +
      Options{
          {"train-compute", "FLOP", "The least loss for this much training, with serving paid for apart",
           question},
          {"match", "SIZE[:TOKENS]",
           "A target of this model's loss on fresh data [its compute-optimal tokens]", question},

          {"no-refine", "", "Treat a range of sizes as a list", model},
          {"constant", "NAME=VALUES", "Set a constant of the law, or sweep up to four, as in P=1e-3:1e-2:16",
           model, Option::Several::repeated},
          {"choose", "NAME=VALUES", "Replace a formula's list of values to choose from, as in G=4,8", model,
           Option::Several::repeated},
          {"experts", "COUNTS", "Short for <choose=experts=COUNTS>", model},
          {"bytes-per-param", "BYTES", "For <max-memory> [2]", model},
          {"aspect", "RATIO", "Width over depth, for <context> and for a shape [128]", model},
          {"within", "MARGIN",
           "What 'nearly as good' may waste, as in 2%; for a budget a bare number is in loss [5%]", model},
          {"more-tokens", "TOKENS", "The unique tokens to put a value on [a quarter more]", model},

          {"draws", "N", "Use only the first N draws", draws},

          {"gpu", "NAME|FLOP/S", "h100, a100, b200 and others, or a peak rate such as 989T", hardware},
          {"mfu", "SHARE", "Share of the peak that training reaches [0.4]", hardware},
          {"price", "USD", "Per GPU-hour", hardware},

          {"requests", "COUNT", "Or: requests served over its life", serving},
          {"input-tokens", "TOKENS", "Per request", serving},
          {"output-tokens", "TOKENS", "Per request", serving},
          {"serving-gpu", "NAME|FLOP/S", "What serves the requests [<gpu>]", serving},
          {"serving-price", "USD", "Per GPU-hour [<price>]", serving},
          {"prefill-mfu", "SHARE", "On input tokens [<mfu>]", serving},
          {"decode-mfu", "SHARE", "On output tokens [<mfu>]", serving},
      };
  std::ranges::stable_sort(options, {},
                           [](const Option& one) { return std::ranges::find(in_order, one.group); });
  return options;
}

}  // namespace

const Options& scenario_options() {
  static const Options options = make_scenario_options();
  return options;
}

const Options& cube_options() {
  static const std::string with_help = "Also store " + join(with_words()) + " or all";
  static const Options options{
      {"landscape", "", "Also store the loss or cost of every size", "Cube"},
      {"keep-draws", "", "Also store the answer under every draw", "Cube"},
      {"with", "NAMES", with_help, "Cube", Option::Several::for_all_rows},
  };
  return options;
}

Options only(Options options, std::initializer_list<std::string_view> names) {
  std::erase_if(options, [&](const Option& one) { return std::ranges::count(names, one.name) == 0; });
  return options;
}

Options without(Options options, std::initializer_list<std::string_view> names) {
  std::erase_if(options, [&](const Option& one) { return std::ranges::count(names, one.name) > 0; });
  return options;
}

const Option* find_option(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::vector<std::string> names_of(const Options& options) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& one : options) names.emplace_back(one.name);
  return names;
}

}  // namespace isoflop
