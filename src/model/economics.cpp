#include "model/economics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

constexpr Limit price_limit{1e-6, 1e6};

struct Accelerator {
  const char* name;
  double teraflops;  ///< The maker's dense BF16 peak.
};
constexpr std::array<Accelerator, 11> accelerators{{{"a100", 312},
                                                    {"h100", 989},
                                                    {"h200", 989},
                                                    {"h100-pcie", 756},
                                                    {"b200", 2250},
                                                    {"gb200", 2500},
                                                    {"mi300x", 1307},
                                                    {"tpu-v4", 275},
                                                    {"tpu-v5e", 197},
                                                    {"tpu-v5p", 459},
                                                    {"tpu-v6e", 918}}};

std::string bare_name(std::string_view name) {
  std::string bare = lowercase(name);
  std::erase_if(bare, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return bare.starts_with("tpu") ? bare.substr(3) : bare;
}

double peak_of(const std::string& flag, const std::string& typed) {
  std::vector<std::string> names;
  for (const Accelerator& accelerator : accelerators) {
    if (bare_name(accelerator.name) == bare_name(typed)) return accelerator.teraflops * 1e12;
    names.emplace_back(accelerator.name);
  }
  const auto peak = try_parse_number(typed);
  if (!peak)
    reject("{}: {} is unknown; give a peak rate such as 989T, or one of {}", flag, in_quotes(typed),
           join(names));
  if (*peak > 0 && *peak < 1e9)
    reject("{}: {} FLOP/s is too slow for a GPU; for TFLOP/s write {}T", flag, format_number(*peak),
           format_number(*peak));
  Limit{1e9, 1e24}.check(flag, *peak);
  return *peak;
}

double utilisation(const Flags& flags, std::string_view name, double otherwise) {
  const auto typed = flags.text(name);
  if (!typed) return otherwise;
  const std::string flag = fmt::format("--{}", name);
  const std::string_view text = trim(*typed);
  const bool percent = text.ends_with('%');
  const double share = blame(flag, [&] {
    return percent ? parse_number(text.substr(0, text.size() - 1)) / 100 : parse_number(text);
  });
  if (!percent && share > 1 && share <= 100)
    reject("{} is a share of the peak, at most 1; for {}% write {}", flag, text, format_number(share / 100));
  Limit{1e-4, 1}.check(flag, share);
  return share;
}

Traffic traffic_of(const Flags& flags, const std::optional<Hardware>& training) {
  constexpr Limit per_request{1e-3, 1e9, true};
  const double requests = flags.number("requests", {1, 1e18, true}).value_or(0);
  const double input = requests * flags.number("input-tokens", per_request).value_or(0);
  const double output = requests * flags.number("output-tokens", per_request).value_or(0);
  Traffic traffic{input + output, input + output, 1};
  if (training) {
    if (flags.has("serving-gpu") && training->price) flags.need({"serving-gpu"}, {"serving-price"});
    const auto gpu = flags.text("serving-gpu");
    const double peak = gpu ? peak_of("--serving-gpu", *gpu) : training->peak;
    if (const auto price = flags.number("serving-price", price_limit))
      traffic.hours_per_training_hour = training->price.value_or(*price) / *price;
    const double at_peak = (input / utilisation(flags, "prefill-mfu", training->mfu)) +
                           (output / utilisation(flags, "decode-mfu", training->mfu));
    traffic.weighted_tokens =
        round_to_12_digits(at_peak * training->mfu * training->peak / peak / traffic.hours_per_training_hour);
  }
  limits::inference_tokens.check("--requests, in tokens", traffic.weighted_tokens);
  return traffic;
}

}  // namespace

Economics::Economics(const Flags& flags) {
  flags.need({"days"}, {"gpus"});
  flags.need({"dollars", "serving-price"}, {"price"});
  flags.need({"input-tokens", "output-tokens", "serving-gpu", "serving-price", "prefill-mfu", "decode-mfu"},
             {"requests"});
  flags.need({"requests"}, {"input-tokens", "output-tokens"});
  flags.need({"gpus", "mfu", "price", "serving-gpu", "prefill-mfu", "decode-mfu"}, {"gpu"});
  flags.at_most_one({"inference-tokens", "requests"}, "each says how much is served");

  if (const auto gpu = flags.text("gpu"))
    hardware = {*gpu, peak_of("--gpu", *gpu), utilisation(flags, "mfu", 0.4),
                flags.number("price", price_limit)};
  if (!flags.has("days")) static_cast<void>(flags.number("gpus", limits::gpus));
  if (flags.has("requests")) traffic = traffic_of(flags, hardware);
}

HardwareBudget budget_of(const Flags& flags, const Hardware& hardware) {
  const auto checked = [&](const std::string& name, Limit limit) {
    BudgetLabel label{name, flags.axis(name).value_or(0)};
    limit.check("--" + name, label.values);
    return label;
  };
  const auto budget = [&](const BudgetLabel& label, double hours_per_unit) {
    const double flop_per_unit = hours_per_unit * hardware.flop_per_hour();
    std::vector<double> compute;
    compute.reserve(label.values.size());
    for (const double value : label.values.values())
      compute.push_back(round_to_12_digits(value * flop_per_unit));
    HardwareBudget result{Axis(std::move(compute)), label};
    limits::compute.check(fmt::format("--{}, in FLOP", label.name), result.compute);
    return result;
  };

  if (flags.has("dollars")) return budget(checked("dollars", {1e-2, 1e15}), 1 / hardware.price.value_or(1));
  const BudgetLabel days = checked("days", {1e-5, 1e5});
  const BudgetLabel gpus = checked("gpus", limits::gpus);
  if (days.values.size() > 1 && gpus.values.size() > 1)
    reject("--days and --gpus both have several values; only one of them can be an axis");
  return gpus.values.size() > 1 ? budget(gpus, 24 * days.values[0]) : budget(days, 24 * gpus.values[0]);
}

double largest_fitting_size(const Flags& flags) {
  flags.need({"bytes-per-param"}, {"max-memory"});
  const auto typed = flags.text("max-memory");
  if (!typed) return infinity;
  std::string text = lowercase(trim(*typed));
  const bool binary = text.ends_with("ib");
  const std::size_t letters = binary ? 3 : 2;
  const std::size_t prefix = text.size() > letters && text.ends_with('b')
                                 ? std::string_view("kmgtp").find(text[text.size() - letters])
                                 : std::string::npos;
  double unit = 1;
  if (prefix != std::string::npos) {
    unit = std::pow(binary ? 1024 : 1000, prefix + 1);
    text.resize(text.size() - letters);
  }
  const auto amount = try_parse_number(text);
  if (!amount || !(*amount * unit >= 1e4))
    reject("--max-memory: {} is not an amount of memory; write it like 80GB or 74.5GiB", in_quotes(*typed));
  return *amount * unit / flags.number("bytes-per-param", {0.01, 100}).value_or(2);
}

}  // namespace isoflop
