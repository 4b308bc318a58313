#include "model/make_study.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/economics.hpp"
#include "model/evaluator.hpp"
#include "model/fields.hpp"
#include "model/law_options.hpp"
#include "model/validate.hpp"

namespace isoflop {
namespace {

const Options& study_options() {
  static const Options options = scenario_options() + cube_options();
  return options;
}

const Study& defaults() {
  static const Study study;
  return study;
}

Model parse_model(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() > 2)
    reject("{} is not a model; write a size, or size:tokens, as in 70B:1.4T", in_quotes(text));
  const Model model{parse_number(parts[0]), parts.size() == 2 ? parse_number(parts[1]) : not_a_number};
  limits::params.check("its size", model.params);
  if (parts.size() == 2) limits::tokens.check("its tokens", model.tokens);
  return model;
}

void set_match(const Request& request, Study& study) {
  Evaluator law(study.laws.front());
  const bool one_law = study.laws.size() == 1 && !study.uses_draws() && study.constants.empty();
  std::vector<double> losses;
  for (const std::string& item : request.list("match")) {
    study.match = blame(option("match"), [&] { return parse_model(item); });
    losses.push_back(blame(option("match"), [&] { return law.loss(*study.match); }));
    if (std::isnan(losses.back()))
      reject("<match>: the law {} has no loss for {}", in_quotes(study.laws.front().name), in_quotes(item));
  }
  if (losses.size() > 1) {
    if (!one_law) {
      reject(
          "<match> takes one model when there are several laws, constants or draws, as each has its own loss "
          "for it; or "
          "give <target-loss>");
    }
    study.match.reset();
  }
  study.goal = Axis(losses);
}

void set_goal(const Request& request, Study& study) {
  request.at_most_one({"compute", "train-compute", "days", "hours", "dollars", "target-loss", "match"},
                      "a study has one budget or one target");
  study.question = request.has("target-loss") || request.has("match") ? Question::target : Question::budget;
  study.label.reset();
  study.match.reset();
  study.training_only = request.has("train-compute") || request.has("days") || request.has("hours");
  const Mention flop = option(request.has("compute") ? "compute" : "train-compute");
  if (const auto compute = request.axis(flop.name)) {
    study.goal = *compute;
    if (compute->front() > 0 && compute->front() < limits::compute.low) {
      reject(
          "{}: {} is out of range, and surely not in FLOP; give 1e6 to 1e36 FLOP (a PFLOP/s-day is "
          "8.64e19), or use <days> or <dollars>",
          flop, format_number(compute->front()));
    }
    limits::compute.check(flop, *compute);
  } else if (request.has("days") || request.has("hours") || request.has("dollars")) {
    HardwareBudget budget = budget_of(request, study.economics.hardware.value());
    study.goal = std::move(budget.compute);
    study.label = std::move(budget.label);
  } else if (const auto loss = request.axis("target-loss")) {
    study.goal = *loss;
  } else if (request.has("match")) {
    set_match(request, study);
  } else {
    reject(
        "give a budget (<compute>, <train-compute>, <days> or <dollars>) or a target (<target-loss> or "
        "<match>)");
  }
}

void set_sizes(const Request& request, Study& study) {
  study.params = request.axis("params").value_or(defaults().params);
  axis_named("params")->check(study.params);
  study.refine = !request.is_on("no-refine");
  study.max_memory = memory_of(request);
  axis_at(memory_axis, study.question).check(study.max_memory);
  study.bytes_per_param =
      request.number("bytes-per-param", limits::bytes_per_param).value_or(defaults().bytes_per_param);
  const double largest = study.max_memory.front() / study.bytes_per_param;
  if (largest >= study.params.back() || study.max_memory.size() > 1 ||
      std::ranges::any_of(study.laws, has_total_params))
    return;
  if (largest < study.params.front())
    reject(
        "<max-memory> holds only {} parameters, fewer than any in <params>; raise it, or allow smaller sizes",
        format_count(largest));
  const std::span<const double> sizes = study.params.values();
  study.params = study.refines() ? study.params.ending_at(largest)
                                 : Axis(std::vector(sizes.begin(), std::ranges::upper_bound(sizes, largest)));
}

void set_band(const Request& request, Study& study) {
  const auto typed = request.text("within");
  study.within_is_loss = typed && !trim(*typed).ends_with('%');
  if (!typed || study.within_is_loss) {
    study.within = request.number("within", limits::within).value_or(defaults().within);
    return;
  }
  const double percent =
      blame(option("within"), [&] { return parse_number(trim(*typed).substr(0, trim(*typed).size() - 1)); });
  blame(option("within"), [&] { Limit{1e-4, 99}.check("in percent", percent); });
  study.within = percent / 100;
}

/// A path may hold commas, so those do not split one that exists, or names that come one to a line.
std::vector<std::string> law_names(const Request& request) {
  const auto text = request.text("law");
  std::error_code unreadable;
  if (!text || (!text->ends_with('\n') && (text->find(',') == std::string::npos ||
                                           !std::filesystem::is_regular_file(*text, unreadable))))
    return request.list("law");
  const std::vector<std::string_view> lines = split(trim(*text), '\n');
  return {lines.begin(), lines.end()};
}

}  // namespace

std::vector<Field> derived_fields(const Request& request) {
  std::vector<Field> fields;
  for (const std::string& typed : request.list("with")) {
    const std::vector<Field> asked = fields_asked_by(with_underscores(lowercase(typed)));
    if (asked.empty()) {
      std::vector<std::string> words = with_words();
      words.emplace_back("all");
      reject("<with>: {} is unknown; {}", in_quotes(typed), suggest(typed, words));
    }
    fields.insert(fields.end(), asked.begin(), asked.end());
  }
  return fields;
}

void set_laws(const Request& request, Study& study) {
  std::vector<Law>& laws = study.laws;
  laws.clear();
  const auto add = [&](Law law) {
    if (std::ranges::find(laws, law.name, &Law::name) == laws.end()) laws.push_back(std::move(law));
  };
  for (const std::string& name : law_names(request)) {
    if (lowercase(name) == "all") {
      std::ranges::for_each(builtin_laws(), add);
    } else {
      add(blame(option("law"), [&] { return request.law(name); }));
    }
  }
  if (laws.empty()) add(builtin_laws().front());
  if (request.has("quantiles") || request.has("draws") || request.is_on("keep-draws"))
    std::ranges::for_each(laws, add_published_draws);
  if (const auto draws = request.whole("draws", 1, limits::draws)) {
    for (Law& law : laws) {
      require_draws(law, option("draws"));
      if (law.draws.size() < *draws)
        reject("<draws>: the law {} has only {}; refit it with <bootstrap={}>", in_quotes(law.name),
               law.draws.size(), *draws);
      law.draws.resize(*draws);
    }
  }
  apply_law_options(request, study);
  study.quantiles.clear();
  if (const auto quantiles = request.axis("quantiles"))
    study.quantiles.assign(quantiles->values().begin(), quantiles->values().end());
  study.keep_draws = request.is_on("keep-draws");
  validate_laws(study);
}

void require_one_choice(std::span<const Law> laws) {
  for (const Law& law : laws) {
    for (const auto& [name, values] : choices_of(law)) {
      if (values.size() == 1) continue;
      const std::string value = format_number(values.back());
      reject("a given model has one value of {}, and the law {} lists {}; add one, as in {}", name,
             in_quotes(law.name), values.size(),
             name == "experts" ? say("<experts={}>", value) : say("<choose={}={}>", name, value));
    }
  }
}

void set_laws_of_model(const Request& request, Study& study) {
  Request narrowed = request;
  const std::vector<std::string> names = law_names(request);
  if (std::ranges::count(names, "all", lowercase) > 0 && !request.has("experts") && !request.has("choose"))
    narrowed.set("experts", "1");
  set_laws(narrowed, study);
  require_one_choice(study.laws);
}

void set_conditions(const Request& request, Study& study) {
  request.need({"max-epochs", "repeat-decay", "more-tokens"}, {"unique-tokens"});
  if (!request.is_on("shape")) request.need({"aspect"}, {"context"});
  study.economics = economics_of(request);
  study.repeat_decay.reset();
  for (int number = 1; number < memory_axis; ++number) {
    const AxisInfo& axis = axis_at(number, study.question);
    if (auto given = request.axis(axis.option.name)) {
      axis.access.set(study, *std::move(given));
    } else if (const Axis* usual = axis.access.get(defaults())) {
      axis.access.set(study, *usual);
    }
  }
  if (const auto& traffic = study.economics.traffic) study.inference_tokens = traffic->weighted_tokens;
  study.aspect = request.number("aspect", limits::aspect).value_or(defaults().aspect);
  set_band(request, study);
  study.more_tokens = request.number("more-tokens", limits::inference_tokens);
  study.landscape = request.is_on("landscape");
  study.derived = derived_fields(request);
  validate_conditions(study);
}

void set_question(const Request& request, Study& study) {
  set_goal(request, study);
  validate_goal(study);
  set_sizes(request, study);
  validate_formulas(study);
}

Study study_from(const Request& request) {
  Study study = defaults();
  study.settings = request.settings(study_options());
  set_laws(request, study);
  set_conditions(request, study);
  set_question(request, study);
  return study;
}

Study make_study(const Settings& settings) {
  for (const auto& [name, value] : settings) {
    if (find_option(study_options(), name) == nullptr)
      reject("{} is not an option of a study; {}", in_quotes(name), suggest(name, names_of(study_options())));
  }
  return study_from(Request(settings));
}

std::vector<std::string> doubts_about(const Request& request, const Study& study) {
  std::vector<std::string> doubts;
  if ((request.has("compute") || request.has("train-compute")) &&
      study.goal.back() < axis_named("compute")->usual.low) {
    doubts.push_back(
        say("{} is in FLOP, and {} FLOP is under a second on one GPU; for other units use <days> or "
            "<dollars>",
            option(request.has("compute") ? "compute" : "train-compute"), format_number(study.goal.back())));
  }
  for (int number = 1; number <= size_axis; ++number) {
    const AxisInfo& axis = axis_at(number, study.question);
    const Axis* values = axis.access.get(study);
    if (values != nullptr && number != memory_axis && axis.usual.high > 1e12 && values->back() > 0 &&
        values->back() < axis.usual.low)
      doubts.push_back(say("{0} is only {1}; for billions write {1}B, and for trillions {1}T",
                           option(axis.option.name), format_number(values->back())));
  }
  if (request.has("max-memory") && request.has("params") && !study.refines() &&
      request.axis("params")->size() > study.params.size()) {
    doubts.push_back(say("<max-memory> holds {} parameters, so the larger sizes in <params> are left out",
                         format_count(study.max_memory.front() / study.bytes_per_param)));
  }
  if (request.has("constant") &&
      std::ranges::any_of(study.laws, [](const Law& law) { return !law.draws.empty(); }))
    doubts.push_back(
        say("<constant> is set in every draw, but the other constants were drawn to go with its old values, "
            "so the intervals may be too wide; refit with <fix>"));
  return doubts;
}

}  // namespace isoflop
