#include "explore/state.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cube/slice.hpp"
#include "model/family.hpp"
#include "report/phrases.hpp"

namespace isoflop::explore {
namespace {

constexpr double most_values_of_an_option = 2048;
constexpr const char* usual_gpu = "h100";
constexpr const char* usual_price = "2.5";

bool is_offered(std::string_view key) {
  if (key == "question" || key == "variable" || key == "x" || key == "y") return true;
  return key.starts_with(constant_prefix) || key.starts_with("from.") || key.starts_with("to.") ||
         (key != "constant" && find_option(scenario_options(), key) != nullptr);
}

/// Before any range is spelled out.
void require_few_values(const std::string& key, std::string text) {
  std::ranges::replace(text, '\n', ',');
  double count = 0;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> parts = split(item, ':');
    count += parts.size() > 2 ? std::abs(try_parse_number(parts[2]).value_or(1)) : 1;
  }
  if (count > most_values_of_an_option)
    reject("{}: the page takes at most {} values; use <@sweep> for more", option(key),
           most_values_of_an_option);
}

/// Two of the questions borrow another's axis.
const AxisInfo& axis_of_question(std::string_view name) {
  if (name == "match") return *axis_named("params");
  return *axis_of_option(name == "train-compute" ? "compute" : name);
}

Dial dial_of(std::string_view key, const AxisInfo& axis, std::string dimension, std::string when_blank) {
  return {std::string(key),
          key == "gpus" ? "GPUs" : plot::capitalised(plot::in_words(key)),
          {plot::capitalised(std::string(axis.long_name)), std::string(axis.units)},
          std::move(dimension),
          axis.slider.span,
          axis.limit,
          std::move(when_blank),
          key == "gpus"};
}

}  // namespace

std::vector<double> Dial::steps(std::size_t count, double slack) const {
  const bool by_ratio = span.low > 0;
  const auto at = [&](double step) {
    const double share = step / static_cast<double>(count - 1);
    return by_ratio ? span.low * std::pow(span.high / span.low, share)
                    : std::lerp(span.low, span.high, share);
  };
  std::vector<double> values;
  for (std::size_t step = 0; step < count; ++step) {
    const double exact = at(static_cast<double>(step));
    const double allowed = slack * (at(static_cast<double>(step) + 1) - exact);
    int digits = 1;
    while (digits < 12 && !(std::abs(round_to_digits(exact, digits) - exact) <= allowed)) ++digits;
    const double value = std::clamp(round_to_digits(exact, digits), span.low, span.high);
    values.push_back(is_whole ? std::round(value) : value);
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::string Dial::text(double value) const {
  if (caption.units == "bytes" && value < 1e15) return memory_text(value, 12);
  return format_quantity(value, caption.units, 12);
}

double Dial::value(std::string_view text) const {
  return (caption.units == "bytes" ? try_parse_bytes(text) : try_parse_number(text)).value_or(not_a_number);
}

Options questions() {
  Options asked = scenario_options();
  std::erase_if(asked, [](const Option& one) { return one.group != groups::question; });
  return asked;
}

State::State(Settings settings, std::span<const Law> laws) : settings_(std::move(settings)), laws_(laws) {
  std::erase_if(settings_, [](const auto& setting) { return trim(setting.second).empty(); });
  for (const auto& [key, text] : settings_) {
    if (!is_offered(key)) reject("{} is not a setting of this page", in_quotes(key));
    if (key != "law") require_few_values(key, text);
  }
  const std::string& name = settings_.try_emplace("law", laws.front().name).first->second;
  const auto found = std::ranges::find(laws, name, [](const Law& law) { return law.name; });
  if (found == laws.end())
    reject("<law>: {} is not offered here; name it when you start <@explore>", in_quotes(name));
  law_ = &*found;
  complete_question();
  add_dials();
}

std::string State::operator[](std::string_view key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? "" : found->second;
}

void State::erase(std::string_view key) { settings_.erase(std::string(key)); }

bool State::needs_hardware() const {
  const AxisInfo* axis = axis_of_option((*this)["question"]);
  return axis != nullptr && axis->kind == AxisInfo::Kind::budget_label;
}

void State::complete_question() {
  const std::vector<std::string> names = names_of(questions());
  const auto given =
      std::ranges::find_if(names, [&](const std::string& name) { return settings_.contains(name); });
  settings_.try_emplace("question", given != names.end() ? *given : names.front());
  const std::string question = Request(settings_).choice("question", names);
  set("question", question);
  for (const std::string& name : names) {
    if (name != question) erase(name);
  }
  const auto start_of = [](const AxisInfo& axis) { return format_quantity(axis.slider.start, axis.units); };
  settings_.try_emplace(question, start_of(axis_of_question(question)));
  if (needs_hardware()) {
    settings_.try_emplace("gpu", usual_gpu);
    question == "dollars" ? settings_.try_emplace("price", usual_price)
                          : settings_.try_emplace("gpus", start_of(*axis_named("gpus")));
  }
  if (!settings_.contains("gpu")) {
    for (const char* name :
         {"gpus", "mfu", "price", "serving-gpu", "serving-price", "prefill-mfu", "decode-mfu"})
      erase(name);
  }
  if (settings_.contains("requests")) erase("inference-tokens");
}

void State::add_dial(Dial dial) {
  for (const auto& [prefix, end] : {std::pair{"from.", &dial.span.low}, {"to.", &dial.span.high}}) {
    const std::string key = prefix + dial.key;
    if (!settings_.contains(key)) continue;
    const std::string example = dial.text(*end);
    *end = dial.value((*this)[key]);
    if (!std::isfinite(*end))
      reject("{}: {} is not a finite number; write it like {}", option(key), in_quotes((*this)[key]),
             example);
    dial.limit.check(option(key), *end);
  }
  if (!(dial.span.low < dial.span.high))
    reject("{}: the range must rise, but runs from {} to {}",
           option((settings_.contains("to." + dial.key) ? "to." : "from.") + dial.key),
           dial.text(dial.span.low), dial.text(dial.span.high));
  dials_.push_back(std::move(dial));
}

void State::add_dials() {
  const std::string question = (*this)["question"];
  const bool is_target = question == "target-loss";
  Dial goal = dial_of(question, axis_of_question(question), is_target ? "target_loss" : "compute", "");
  if (question == "match") goal.dimension.clear();
  if (question == "train-compute") goal.caption.words = "Budget for training alone";
  add_dial(goal);
  if (question == "days" || question == "hours") {
    add_dial(dial_of("gpus", *axis_named("gpus"), "compute", ""));
  } else if (settings_.contains("gpu")) {
    add_dial(dial_of("gpus", *axis_named("gpus"), "", "any"));
  }

  for (int number = 1; number <= size_axis; ++number) {
    const AxisInfo& axis = axis_at(number, Question::budget);
    std::string when_blank = number == size_axis ? "the best" : format_number(axis.slider.start);
    if (number == decay_axis) when_blank = format_number(law_->constants.repeat_decay);
    const bool acts = (number != decay_axis || discounts_repeats(*law_)) &&
                      (axis.name != "inference_tokens" || !settings_.contains("requests"));
    acts ? add_dial(dial_of(axis.option.name, axis, std::string(axis.name), when_blank))
         : erase(axis.option.name);
  }

  for (const ConstantKey& key : keys_of(*law_)) {
    const double own = key.of(law_->constants);
    if (axis_named(key.name) != nullptr || !std::isfinite(own)) continue;
    const double reach = own == 0 ? 1 : std::abs(own) / 2;
    const std::string name(key.name);
    add_dial({std::string(constant_prefix) + name,
              name,
              {"The constant " + name, "1"},
              name,
              {std::max(round_to_digits(own - reach, 2), key.limit.low),
               std::min(round_to_digits(own + reach, 2), key.limit.high)},
              key.limit,
              format_number(own)});
  }
  std::erase_if(settings_, [&](const auto& setting) {
    return setting.first.starts_with(constant_prefix) && dial(setting.first) == nullptr;
  });
}

const Dial* State::dial(std::string_view key) const {
  const auto found = std::ranges::find(dials_, key, &Dial::key);
  return found == dials_.end() ? nullptr : &*found;
}

Settings State::options() const {
  Settings options = Request(settings_).settings(scenario_options());
  std::vector<std::string> constants;
  for (const auto& [key, text] : settings_) {
    if (key.starts_with(constant_prefix))
      constants.push_back(key.substr(constant_prefix.size()) + "=" + text);
  }
  if (!constants.empty()) options["constant"] = join(constants, ",");
  for (const char* name : {"max-epochs", "repeat-decay", "more-tokens"}) {
    if (options.contains(name)) options.try_emplace("unique-tokens", "inf");
  }
  return options;
}

Request State::request() const {
  Request request(options());
  // Under its own name, a line break in it would start the name of a file.
  Law lent = *law_;
  std::ranges::replace(lent.name, '\n', ' ');
  lent.name = trim(lent.name);
  request.set("law", request.lend(std::move(lent)) + "\n");
  return request;
}

}  // namespace isoflop::explore
