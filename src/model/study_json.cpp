#include "model/study_json.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "formula/make_form.hpp"
#include "model/axes.hpp"
#include "model/economics.hpp"
#include "model/family.hpp"
#include "model/fields.hpp"

namespace isoflop {
namespace {

// JSON has no infinity, so it is written as null.
double number_from(const Json& json) { return json.is_null() ? infinity : json.get<double>(); }
Interval interval_from(const Json& json) { return {json.at(0), json.at(1)}; }
Axis axis_from(const Json& json) { return Axis::parse(json.get<std::string>()); }

void add_form(const Form& form, Json& json) {
  for (const Formula* formula :
       {&form.loss, &form.train_flop_per_token, &form.serve_flop_per_token, &form.total_params}) {
    if (!formula->text.empty()) json[formula->name] = formula->text;
  }
  json["constants"] = json["let"] = json["choose"] = Json::object();
  for (const Formula& part : form.parts) json["let"][part.name] = part.text;
  for (const Choice& choice : form.choices) json["choose"][choice.name] = choice.values;
}

void read_form(const Json& json, Law& law) {
  Form form{{"loss", ""}};
  for (Formula* formula :
       {&form.loss, &form.train_flop_per_token, &form.serve_flop_per_token, &form.total_params})
    formula->text = json.value(formula->name, "");
  for (const auto& [name, value] : json.at("constants").items()) form.constants.push_back(name);
  for (const auto& [name, text] : json.at("let").items()) form.parts.push_back({name, text});
  for (const auto& [name, values] : json.at("choose").items()) form.choices.push_back({name, values});
  law.constants.own.resize(form.constants.size());
  law.form = make_form(std::move(form));
}

Json law_json(const Law& law, std::size_t draw_count) {
  Json json{{"name", law.name}, {"source", law.source}, {"family", name_of(law.family)}};
  if (law.family == Family::formula) add_form(*law.form, json);
  for (const ConstantKey& key : keys_of(law))
    (key.member != nullptr ? json : json["constants"])[std::string(key.name)] = key.of(law.constants);
  if (!law.caution.empty()) json["caution"] = law.caution;
  if (law.non_embedding) json["non_embedding"] = true;
  if (const auto& fitted = law.fitted) {
    json["fitted"] = {{"params", {fitted->params.low, fitted->params.high}},
                      {"tokens", {fitted->tokens.low, fitted->tokens.high}},
                      {"compute", {fitted->compute.low, fitted->compute.high}}};
    if (const auto& ratio = fitted->compute_over_6nd)
      json["fitted"]["compute_over_6nd"] = {ratio->low, ratio->high};
  }
  json["draw_count"] = draw_count;
  json["draws"] = Json::object();
  for (const ConstantKey& key : keys_of(law)) {
    std::vector<double> values(draw_count);
    for (std::size_t i = 0; i < draw_count; ++i) values[i] = key.of(law.draws[i]);
    if (values != std::vector(draw_count, key.of(law.constants)))
      json["draws"][std::string(key.name)] = values;
  }
  return json;
}

Law law_from_json(const Json& json) {
  Law law{.name = json.at("name"),
          .source = json.at("source"),
          .constants = Constants(),
          .fitted = {},
          .draws = {}};
  law.family = family_named(json.value("family", "chinchilla"));
  law.non_embedding = json.value("non_embedding", false);
  law.caution = json.value("caution", "");
  if (law.family == Family::formula) read_form(json, law);
  if (!discounts_repeats(law)) law.constants.repeat_decay = infinity;
  for (const ConstantKey& key : keys_of(law))
    key.of(law.constants) =
        number_from((key.member != nullptr ? json : json.at("constants")).at(std::string(key.name)));
  if (json.contains("fitted")) {
    const Json& fitted = json["fitted"];
    law.fitted = {interval_from(fitted.at("params")), interval_from(fitted.at("tokens")),
                  interval_from(fitted.at("compute"))};
    if (fitted.contains("compute_over_6nd"))
      law.fitted->compute_over_6nd = interval_from(fitted["compute_over_6nd"]);
  }
  law.draws.assign(std::min(json.at("draw_count").get<std::size_t>(), limits::draws + 1), law.constants);
  for (const auto& [name, values] : json.at("draws").items()) {
    const ConstantKey key = constant_key(law, name);
    for (std::size_t i = 0; i < law.draws.size(); ++i) key.of(law.draws[i]) = number_from(values.at(i));
  }
  return law;
}

Field field_named(const std::string& name) {
  for (int number = 0; number < field_count; ++number) {
    if (describe(static_cast<Field>(number)).name == name) return static_cast<Field>(number);
  }
  reject("{} is not a variable", in_quotes(name));
}

/// They only put dollars and days on pictures, so settings that are no longer taken must not close a cube.
Economics recorded_economics(const Settings& settings) try {
  return economics_of(Request(settings));
} catch (const InputError&) {
  return {};
}

}  // namespace

std::string law_to_json(const Law& law, std::size_t draw_count) {
  return json_text(law_json(law, draw_count));
}

Law law_from_json_text(const std::string& text) { return law_from_json(parse_json(text)); }

std::string study_to_json(const Study& study) {
  Json json{{"question", study.question == Question::budget ? "budget" : "target"}};
  for (int number = 0; number <= size_axis; ++number) {
    const AxisInfo& axis = axis_at(number, study.question);
    const Axis* values = axis.access.get(study);
    json[std::string(axis.name)] = values != nullptr ? Json(values->text()) : Json();
  }
  json.update({{"aspect", study.aspect},
               {"bytes_per_param", study.bytes_per_param},
               {"refine", study.refines()},
               {"landscape", study.landscape},
               {"derived", Json::array()},
               {"within", study.within},
               {"within_is_loss", study.within_is_loss},
               {"training_only", study.training_only},
               {"quantiles", study.quantiles},
               {"keep_draws", study.keep_draws},
               {"settings", study.settings}});
  for (const Field field : study.derived) json["derived"].push_back(describe(field).name);
  for (const auto& [name, values] : study.constants) json["constants"][name] = values.text();
  if (study.more_tokens) json["more_tokens"] = *study.more_tokens;
  if (study.draws_in_money) json["draws_in_money"] = true;
  if (study.match) json["match"] = {{"params", study.match->params}, {"tokens", study.match->tokens}};
  if (study.label) json["label"] = {{"name", study.label->name}, {"values", study.label->values.text()}};
  for (const Law& law : study.laws) json["laws"].push_back(law_json(law, study.draw_count()));
  return json_text(json);
}

Study study_from_json(const std::string& text) try {
  const Json json = parse_json(text);
  Study study;
  study.question = json.at("question") == "budget" ? Question::budget : Question::target;
  for (int number = 0; number <= size_axis; ++number) {
    // A study from before an axis was added has that axis's default.
    const AxisInfo& axis = axis_at(number, study.question);
    const Json values = json.value(std::string(axis.name), Json());
    if (!values.is_null()) axis.access.set(study, axis_from(values));
  }
  study.aspect = json.at("aspect");
  study.bytes_per_param = json.value("bytes_per_param", study.bytes_per_param);
  const Json constants = json.value("constants", Json::object());
  for (const auto& [name, values] : constants.items()) study.constants.push_back({name, axis_from(values)});
  study.refine = json.at("refine");
  study.landscape = json.at("landscape");
  for (const Json& name : json.at("derived")) study.derived.push_back(field_named(name));
  study.within = json.at("within");
  // The first release had no other band, and charged serving to every budget.
  study.within_is_loss = json.value("within_is_loss", true);
  study.training_only = json.value("training_only", false);
  study.draws_in_money = json.value("draws_in_money", false);
  if (json.contains("more_tokens")) study.more_tokens = json["more_tokens"].get<double>();
  json.at("quantiles").get_to(study.quantiles);
  study.keep_draws = json.at("keep_draws");
  json.at("settings").get_to(study.settings);
  study.economics = recorded_economics(study.settings);
  if (json.contains("label"))
    study.label = BudgetLabel{json["label"].at("name"), axis_from(json["label"].at("values"))};
  if (json.contains("match")) {
    const Json& tokens = json["match"].at("tokens");
    study.match = Model{json["match"].at("params"), tokens.is_null() ? not_a_number : tokens.get<double>()};
  }
  study.laws.clear();
  for (const Json& law : json.at("laws")) study.laws.push_back(law_from_json(law));
  validate(study);
  return study;
} catch (const Json::exception& error) {
  reject("{}", error.what());
}

}  // namespace isoflop
