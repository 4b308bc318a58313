#include "model/request.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/typed_lists.hpp"

namespace isoflop {

void Request::set(std::string_view name, std::string text) {
  erase(name);
  settings_.emplace(name, std::move(text));
}

void Request::set(std::string_view name, std::vector<double> numbers) {
  Axis axis = blame(option(name), [&] { return Axis(std::move(numbers)); });
  set(name, axis.text());
  numbers_.emplace(name, std::move(axis));
}

void Request::erase(std::string_view name) {
  if (const auto found = settings_.find(name); found != settings_.end()) settings_.erase(found);
  if (const auto found = numbers_.find(name); found != numbers_.end()) numbers_.erase(found);
}

void Request::fill_from(const Request& other) {
  Settings added;
  for (const auto& setting : other.settings_) {
    const Option* known = find_option(scenario_options(), setting.first);
    if (known != nullptr ? overrides(*known) : has(setting.first)) continue;
    added.insert(setting);
    if (const auto numbers = other.numbers_.find(setting.first); numbers != other.numbers_.end())
      numbers_.insert(*numbers);
  }
  settings_.merge(added);
  lent_.insert(lent_.end(), other.lent_.begin(), other.lent_.end());
}

std::string Request::lend(Law law) {
  const std::string stem = law.name;
  for (std::size_t other = 0, count = 1; other < lent_.size(); ++other) {
    if (lent_[other]->name != law.name) continue;
    if (lent_[other]->constants == law.constants && lent_[other]->draws == law.draws &&
        lent_[other]->family == law.family && lent_[other]->form == law.form)
      return law.name;
    law.name = formatted("{} {}", stem, ++count);
  }
  return lent_.emplace_back(std::make_shared<const Law>(std::move(law)))->name;
}

Law Request::law(const std::string& name) const {
  const auto lent = std::ranges::find(lent_, name, &Law::name);
  return lent != lent_.end() ? **lent : find_law(name);
}

Settings Request::settings(const Options& options) const {
  Settings kept = settings_;
  std::erase_if(kept, [&](const auto& setting) { return find_option(options, setting.first) == nullptr; });
  return kept;
}

std::optional<std::string> Request::text(std::string_view name) const {
  const auto found = settings_.find(name);
  if (found == settings_.end()) return std::nullopt;
  if (trim(found->second).empty()) reject("{} is empty; give it a value or leave it out", option(name));
  return found->second;
}

bool Request::is_on(std::string_view name) const {
  return has(name) && choice(name, {"false", "true"}) == "true";
}

std::optional<double> Request::number(std::string_view name, Limit limit) const {
  const auto typed = text(name);
  if (!typed) return std::nullopt;
  if (typed->find_first_of(",:") != std::string::npos)
    reject("{} takes one number, without commas, not {}", option(name), in_quotes(*typed));
  const double value = blame(option(name), [&] { return parse_number(*typed); });
  limit.check(option(name), value);
  return value;
}

std::optional<std::uint64_t> Request::whole(std::string_view name, std::uint64_t low,
                                            std::uint64_t high) const {
  const auto typed = text(name);
  if (!typed) return std::nullopt;
  return blame(option(name), [&] { return parse_whole_number(*typed, low, high); });
}

std::optional<Axis> Request::axis(std::string_view name) const {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  const auto typed = text(name);
  if (!typed) return std::nullopt;
  return blame(option(name), [&] {
    reject_likely_misreading(*typed, axis_of_option(name == "train-compute" ? "compute" : name)->usual);
    return Axis::parse(*typed);
  });
}

std::vector<std::string> Request::list(std::string_view name) const {
  std::vector<std::string> items;
  if (auto typed = text(name)) {
    std::ranges::replace(*typed, '\n', ',');
    for (const std::string_view item : split(*typed, ',')) {
      if (item.empty()) reject("{}: an item is empty; remove the extra comma", option(name));
      items.emplace_back(item);
    }
  }
  return items;
}

std::string Request::choice(std::string_view name, const std::vector<std::string>& choices) const {
  const std::string typed = lowercase(trim(text(name).value_or(choices.front())));
  if (std::ranges::find(choices, typed) == choices.end())
    reject("{}: {} is unknown; {}", option(name), in_quotes(typed), suggest(typed, choices));
  return typed;
}

bool Request::overrides(const Option& other) const {
  if (other.group == groups::question)
    return std::ranges::any_of(scenario_options(),
                               [&](const Option& one) { return one.group == other.group && has(one.name); });
  if (other.group == groups::serving &&
      has(other.name == "inference-tokens" ? "requests" : "inference-tokens"))
    return true;
  return has(other.name);
}

void Request::need(std::initializer_list<std::string_view> names,
                   std::initializer_list<std::string_view> partners) const {
  const auto given = [&](std::string_view name) { return has(name); };
  const auto* const name = std::ranges::find_if(names, given);
  if (name == names.end() || std::ranges::any_of(partners, given)) return;
  std::vector<std::string> missing;
  for (const std::string_view partner : partners) missing.push_back(spelled(option(partner)));
  reject("{0} needs {1}; add that, or leave {0} out", option(*name), join(missing, " or "));
}

void Request::at_most_one(std::initializer_list<std::string_view> names, std::string_view because) const {
  std::vector<std::string> given;
  for (const std::string_view name : names) {
    if (has(name)) given.push_back(spelled(option(name)));
  }
  if (given.size() > 1) reject("{} contradict each other: {}; keep one", join(given, " and "), because);
}

}  // namespace isoflop
