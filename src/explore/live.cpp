#include "explore/live.hpp"

#include <algorithm>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "explore/page.hpp"
#include "model/economics.hpp"
#include "model/family.hpp"
#include "model/make_study.hpp"

namespace isoflop::explore {
namespace {

/// The study's own come first, as they were before any option changed them.
std::vector<Law> laws_to_offer(const Request& request, const Study& study) {
  std::vector<Law> laws;
  for (const Law& law : study.laws) {
    laws.push_back(request.law(law.name));
    laws.back().name = as_utf8(law.name);
  }
  for (const Law& law : builtin_laws()) {
    if (std::ranges::count(laws, law.name, &Law::name) == 0) laws.push_back(law);
  }
  return laws;
}

/// Empty if the dial was given no list or range.
std::optional<Axis> values_given(const Dial& dial, const Request& request, const Study& study) {
  if (dial.key.starts_with(constant_prefix)) {
    const auto swept = std::ranges::find(study.constants, dial.dimension, &SweptConstant::name);
    return swept != study.constants.end() ? std::optional(swept->values) : std::nullopt;
  }
  if (dial.key == "params" || dial.key == "match" || !request.has(dial.key)) return std::nullopt;
  return dial.key == "max-memory" ? memory_of(request) : request.axis(dial.key);
}

/// An axis with several values gives its dial a span and a value, and the longest two make the map.
Settings starting_settings(const Request& request, const Study& study, std::span<const Law> laws) {
  Settings settings = request.settings(without(scenario_options(), {"law", "constant"}));
  for (const ConstantKey& key : keys_of(laws.front())) {
    if (const double value = key.of(study.laws.front().constants); value != key.of(laws.front().constants))
      settings[formatted("{}{}", constant_prefix, key.name)] = format_exact(value);
  }
  if (request.has("match")) settings["match"] = request.list("match").front();

  Settings placeholders = settings;
  for (auto& [key, text] : placeholders) text = "1";
  const State shape(placeholders, laws);
  std::vector<std::pair<std::size_t, std::string>> lengths;
  for (const Dial& dial : shape.dials()) {
    const auto given = values_given(dial, request, study);
    if (!given) continue;
    const auto finite = static_cast<std::size_t>(std::ranges::lower_bound(given->values(), infinity) -
                                                 given->values().begin());
    const std::size_t first = given->front() == 0 && dial.span.low > 0 ? 1 : 0;
    if (given->size() > 1) {
      settings[dial.key] = dial.text(round_to_digits((*given)[(given->size() - 1) / 2], 4));
      lengths.emplace_back(given->size(), dial.key);
    }
    if (first >= finite) continue;
    const Interval ends{(*given)[first], (*given)[finite - 1]};
    const bool is_a_span = ends.low < ends.high;
    if (is_a_span || ends.low < dial.span.low) settings["from." + dial.key] = dial.text(ends.low);
    if (is_a_span || ends.high > dial.span.high) settings["to." + dial.key] = dial.text(ends.high);
  }
  std::ranges::stable_sort(lengths, std::greater(), &std::pair<std::size_t, std::string>::first);
  if (!lengths.empty()) settings["x"] = lengths[0].second;
  if (lengths.size() > 1) settings["y"] = lengths[1].second;
  return settings;
}

/// Messages name an option as its box is labelled.
Call call_from_page(const Settings& query) {
  Call call = current_call();
  for (const Option& one : scenario_options())
    call.typed_as[std::string(one.name)] = plot::in_words(one.name);
  for (const auto& [key, text] : query) call.typed_as.try_emplace(key, key.substr(0, key.find('.')));
  return call;
}

}  // namespace

Site live_site(Request request) {
  if (request.settings(scenario_options()).empty()) {
    request.set("unique-tokens", "4T");
    request.set("max-epochs", "4");
  }
  if (!request.overrides(questions().front()))
    request.set("compute", format_number(axis_named("compute")->slider.start));
  const Study study = study_from(request);
  const auto laws = std::make_shared<const std::vector<Law>>(laws_to_offer(request, study));
  const State start(starting_settings(request, study, *laws), *laws);

  Json live{{"state", start.settings()}, {"pins", Json::array()}};
  for (const Law& other : std::span(*laws).first(std::min<std::size_t>(study.laws.size(), 5)).subspan(1)) {
    Settings pinned = start.settings();
    pinned["law"] = other.name;
    live["pins"].push_back(pinned);
  }
  return {page_with({{"live", live}}), [laws](std::string_view question, const Settings& query) {
            if (question != "map" && question != "scenario") return Json();
            const Call call = call_from_page(query);
            const CallScope scope(call);
            return question == "map" ? map_of({query, *laws}) : scenario_of({query, *laws});
          }};
}

}  // namespace isoflop::explore
