#include "model/family.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "formula/make_form.hpp"

namespace isoflop {
namespace {

constexpr ConstantKey decay_key{"repeat_decay", &Constants::repeat_decay, limits::decay, false};

ConstantKeys after_two_terms(std::initializer_list<ConstantKey> more) {
  ConstantKeys keys{{"E", &Constants::E, limits::floor, true},
                    {"A", &Constants::A, limits::coefficient, true},
                    {"alpha", &Constants::alpha, limits::exponent, true},
                    {"B", &Constants::B, limits::coefficient, true},
                    {"beta", &Constants::beta, limits::exponent, true}};
  keys.insert(keys.end(), more);
  return keys;
}

ConstantKeys overfit_keys() {
  return after_two_terms({{"P", &Constants::P, limits::penalty, true},
                          {"repeat_power", &Constants::repeat_power, limits::exponent, false},
                          {"size_power", &Constants::size_power, limits::exponent, false},
                          {"unique_power", &Constants::unique_power, limits::exponent, false}});
}

const Form& overfit_form() {
  static const std::shared_ptr<const Form> form = [] {
    Form written{
        {"loss",
         "E + A / N^alpha + B / D^beta + P * (D / U - 1)^repeat_power * (N / U^unique_power)^size_power"}};
    for (const ConstantKey& key : overfit_keys()) written.constants.emplace_back(key.name);
    return make_form(std::move(written));
  }();
  return *form;
}

}  // namespace

Family family_named(std::string_view name) {
  const auto* const found = std::ranges::find(family_names, lowercase(trim(name)));
  if (found == family_names.end())
    reject("{} is not a family; {}", in_quotes(name),
           suggest(name, {family_names.begin(), family_names.end()}));
  return static_cast<Family>(found - family_names.begin());
}

ConstantKeys keys_of(const Law& law) {
  if (law.family == Family::overfit) return overfit_keys();
  if (law.family == Family::chinchilla) {
    return after_two_terms({{"gamma", &Constants::gamma, limits::exponent, false},
                            decay_key,
                            {"excess_decay", &Constants::excess_decay, limits::decay, false}});
  }
  ConstantKeys keys;
  for (const std::string& name : law.form->constants)
    keys.push_back({name, nullptr, limits::any_constant, true, keys.size()});
  if (discounts_repeats(law)) keys.push_back(decay_key);
  return keys;
}

std::optional<ConstantKey> find_key(const Law& law, std::string_view name) {
  for (const ConstantKey& key : keys_of(law)) {
    if (key.member == nullptr ? key.name == trim(name) : with_dashes(key.name) == with_dashes(trim(name)))
      return key;
  }
  return std::nullopt;
}

std::optional<ConstantKey> exact_key(const Law& law, std::string_view name) {
  const auto key = find_key(law, name);
  return key && key->name == name ? key : std::nullopt;
}

ConstantKey constant_key(const Law& law, std::string_view name) {
  if (const auto key = find_key(law, name)) return *key;
  std::vector<std::string> names;
  for (const ConstantKey& key : keys_of(law)) names.emplace_back(key.name);
  reject("{} is not a constant of a law{}; {}", in_quotes(name),
         law.family == Family::chinchilla ? "" : formatted(" of the {} family", name_of(law.family)),
         suggest(name, names));
}

const Form* form_of(const Law& law) {
  if (law.family == Family::chinchilla) return nullptr;
  return law.family == Family::overfit ? &overfit_form() : law.form.get();
}

std::string equation_of(const Law& law) {
  return law.family == Family::chinchilla ? "E + (A / N'^alpha + B / D'^beta)^gamma"
                                          : form_of(law)->loss.text;
}

bool discounts_repeats(const Law& law) {
  return law.family == Family::chinchilla || (law.family == Family::formula && !law.form->uses_unique);
}

bool has_total_params(const Law& law) {
  return law.family == Family::formula && !law.form->total_params.text.empty();
}

std::span<const Choice> choices_of(const Law& law) {
  return law.family == Family::formula ? law.form->choices : std::span<const Choice>();
}

Law with_choices(Law law, std::span<const double> values) {
  if (values.empty()) return law;
  Form form = *law.form;
  for (std::size_t i = 0; i < values.size(); ++i) form.choices[i].values = {values[i]};
  law.form = std::make_shared<const Form>(std::move(form));
  return law;
}

bool names_non_embedding(std::string_view heading) {
  std::string letters = lowercase(heading);
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  constexpr std::array signs{"nonemb", "noemb", "withoutemb", "woemb", "exclemb", "excludingemb"};
  return std::ranges::any_of(signs,
                             [&](const char* sign) { return letters.find(sign) != std::string::npos; });
}

std::vector<std::string> choice_names(std::span<const Law> laws) {
  std::vector<std::string> names;
  for (const Law& law : laws) {
    for (const Choice& choice : choices_of(law)) {
      if (std::ranges::count(names, choice.name) == 0) names.push_back(choice.name);
    }
  }
  return names;
}

void validate(const Law& law, const Constants& constants) {
  if (law.family == Family::formula &&
      !(law.form && law.form->compiled && law.form->constants.size() == constants.own.size()))
    reject("a law of the formula family needs a form from a law file, and a value for each of its constants");
  for (const ConstantKey& key : keys_of(law)) key.limit.check(key.name, key.of(constants));
}

void require_draws(const Law& law, Mention asker) {
  if (law.draws.empty())
    reject("{}: the law {} has no bootstrap draws; make one that has with <@fit>", asker,
           in_quotes(law.name));
}

}  // namespace isoflop
