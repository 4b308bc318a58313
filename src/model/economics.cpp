#include "model/economics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"

namespace isoflop {
namespace {

constexpr Limit price_limit{1e-6, 1e6};

struct Accelerator {
  const char* name;
  double teraflops;  ///< The maker's peak for dense 16-bit arithmetic with 32-bit accumulation.
};
constexpr std::array<Accelerator, 18> accelerators{{{"a100", 312},
                                                    {"h100", 989},
                                                    {"h200", 989},
                                                    {"h100-pcie", 756},
                                                    {"b200", 2250},
                                                    {"gb200", 2500},
                                                    {"mi300x", 1307},
                                                    {"mi355x", 2517},
                                                    {"rtx4090", 165.2},
                                                    {"rtx5090", 209.5},
                                                    {"l40s", 362},
                                                    {"l4", 121},
                                                    {"t4", 65},
                                                    {"v100", 125},
                                                    {"tpu-v4", 275},
                                                    {"tpu-v5e", 197},
                                                    {"tpu-v5p", 459},
                                                    {"tpu-v6e", 918}}};

std::string bare_name(std::string_view name) {
  std::string bare = lowercase(name);
  std::erase_if(bare, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return bare.starts_with("tpu") ? bare.substr(3) : bare;
}

double peak_of(Mention flag, const std::string& typed) {
  for (const Accelerator& accelerator : accelerators) {
    if (bare_name(accelerator.name) == bare_name(typed)) return accelerator.teraflops * 1e12;
  }
  const auto peak = try_parse_number(typed);
  if (!peak)
    reject("{}: {} is unknown; give a peak rate such as 989T, or one of {}", flag, in_quotes(typed),
           join(accelerator_names()));
  if (*peak > 0 && *peak < 1e9)
    reject("{}: {} FLOP/s is too slow for a GPU; for TFLOP/s write {}T", flag, format_number(*peak),
           format_number(*peak));
  Limit{1e9, 1e24}.check(flag, *peak);
  return *peak;
}

double utilisation(const Request& request, std::string_view name, double otherwise) {
  const auto typed = request.text(name);
  if (!typed) return otherwise;
  const Mention flag = option(name);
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

Traffic traffic_of(const Request& request, const std::optional<Hardware>& training) {
  constexpr Limit per_request{1e-3, 1e9, true};
  const double requests = request.number("requests", {1, 1e18, true}).value_or(0);
  const double input = requests * request.number("input-tokens", per_request).value_or(0);
  const double output = requests * request.number("output-tokens", per_request).value_or(0);
  Traffic traffic{input + output, input + output, 1};
  if (training) {
    if (request.has("serving-gpu") && training->price) request.need({"serving-gpu"}, {"serving-price"});
    const auto gpu = request.text("serving-gpu");
    const double peak = gpu ? peak_of(option("serving-gpu"), *gpu) : training->peak;
    if (const auto price = request.number("serving-price", price_limit))
      traffic.hours_per_training_hour = training->price.value_or(*price) / *price;
    const double at_peak = (input / utilisation(request, "prefill-mfu", training->mfu)) +
                           (output / utilisation(request, "decode-mfu", training->mfu));
    traffic.weighted_tokens =
        round_to_12_digits(at_peak * training->mfu * training->peak / peak / traffic.hours_per_training_hour);
  }
  blame(option("requests"), [&] { limits::inference_tokens.check("in tokens", traffic.weighted_tokens); });
  return traffic;
}

BudgetLabel label_of(const Request& request, const std::string& name) {
  BudgetLabel label{name, request.axis(name).value_or(0)};
  axis_named(name)->check(label.values);
  return label;
}

}  // namespace

std::vector<std::string> accelerator_names() {
  std::vector<std::string> names(accelerators.size());
  std::ranges::transform(accelerators, names.begin(), &Accelerator::name);
  return names;
}

Economics economics_of(const Request& request) {
  request.need({"days", "hours"}, {"gpus"});
  request.need({"dollars", "serving-price"}, {"price"});
  request.need({"input-tokens", "output-tokens", "serving-gpu", "serving-price", "prefill-mfu", "decode-mfu"},
               {"requests"});
  request.need({"requests"}, {"input-tokens", "output-tokens"});
  request.need({"gpus", "mfu", "price", "serving-gpu", "prefill-mfu", "decode-mfu"}, {"gpu"});
  request.at_most_one({"inference-tokens", "requests"}, "each says how much is served");

  Economics economics;
  if (const auto gpu = request.text("gpu")) {
    std::optional<double> gpus;
    if (request.has("days") || request.has("hours")) gpus = label_of(request, "gpus").values.back();
    economics.hardware = {*gpu, peak_of(option("gpu"), *gpu), utilisation(request, "mfu", 0.4),
                          request.number("price", price_limit),
                          gpus ? gpus : request.number("gpus", axis_named("gpus")->limit)};
  }
  if (request.has("requests")) economics.traffic = traffic_of(request, economics.hardware);
  return economics;
}

Bill Economics::bill(double training_compute, double serving_compute) const {
  Bill bill{training_compute, serving_compute, serving_compute};
  const Traffic served = traffic.value_or(Traffic{});
  if (served.tokens > 0) bill.serving_flop *= served.tokens / served.weighted_tokens;
  if (!hardware) return bill;
  const double flop_per_hour = hardware->flop_per_hour();
  bill.training_gpu_hours = training_compute / flop_per_hour;
  bill.serving_gpu_hours = serving_compute / flop_per_hour * served.hours_per_training_hour;
  if (hardware->gpus) bill.training_days = *bill.training_gpu_hours / 24 / *hardware->gpus;
  bill.training_dollars = dollars(training_compute);
  bill.serving_dollars = dollars(serving_compute);
  bill.total_dollars = dollars(bill.total_compute());
  return bill;
}

HardwareBudget budget_of(const Request& request, const Hardware& hardware) {
  const auto budget = [&](const BudgetLabel& label, double hours_per_unit) {
    const double flop_per_unit = hours_per_unit * hardware.flop_per_hour();
    std::vector<double> compute;
    compute.reserve(label.values.size());
    for (const double value : label.values.values())
      compute.push_back(round_to_12_digits(value * flop_per_unit));
    HardwareBudget result{Axis(std::move(compute)), label};
    blame(option(label.name), [&] { limits::compute.check("in FLOP", result.compute); });
    return result;
  };

  if (request.has("dollars")) return budget(label_of(request, "dollars"), 1 / hardware.price.value_or(1));
  const BudgetLabel time = label_of(request, request.has("days") ? "days" : "hours");
  const BudgetLabel gpus = label_of(request, "gpus");
  if (time.values.size() > 1 && gpus.values.size() > 1)
    reject("{} and <gpus> both have several values; only one of them can be an axis", option(time.name));
  const double hours = time.name == "days" ? 24 : 1;
  return gpus.values.size() > 1 ? budget(gpus, hours * time.values[0]) : budget(time, hours * gpus.values[0]);
}

Axis memory_of(const Request& request) {
  request.need({"bytes-per-param"}, {"max-memory"});
  if (!request.has("max-memory")) return infinity;
  std::vector<std::string> items = request.list("max-memory");
  return blame(option("max-memory"), [&] {
    for (std::string& item : items) {
      const std::vector<std::string_view> typed = split(item, ':');
      std::vector<std::string> parts(typed.begin(), typed.end());
      for (std::string& end : std::span(parts).first(std::min<std::size_t>(parts.size(), 2))) {
        const auto bytes = try_parse_bytes(end);
        if (!(bytes >= limits::memory.low))
          reject("{} is not an amount of memory; write it like 80GB or 74.5GiB", in_quotes(end));
        end = format_exact(*bytes);
      }
      item = join(parts, ":");
    }
    return Axis::parse(join(items, ","));
  });
}

}  // namespace isoflop
