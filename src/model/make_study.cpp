#include <algorithm>

#include "base/text.hpp"
#include "isoflop/study.hpp"
#include "model/options.hpp"

namespace isoflop {
namespace {

void reject_unknown(const Settings& settings) {
  std::vector<std::string> names;
  for (const Options* options : {&scenario_options(), &cube_options()}) {
    for (const Option& option : *options) names.emplace_back(option.name);
  }
  for (const auto& [name, value] : settings) {
    if (std::ranges::find(names, name) == names.end())
      reject("{} is not an option of a study; {}", in_quotes(name), suggest(name, names));
  }
}

}  // namespace

std::vector<Law> laws_of(const Flags& flags) {
  std::vector<Law> laws;
  const auto add = [&](Law law) {
    if (std::ranges::find(laws, law.name, &Law::name) == laws.end()) laws.push_back(std::move(law));
  };
  for (const std::string& name : flags.list("law")) {
    if (lowercase(name) == "all") {
      std::ranges::for_each(builtin_laws(), add);
    } else {
      add(blame("--law", [&] { return find_law(name); }));
    }
  }
  if (laws.empty()) add(builtin_laws().front());
  return laws;
}

Study make_study(const Settings& settings) {
  reject_unknown(settings);
  const Flags flags(settings);
  flags.need({"max-epochs", "repeat-decay"}, {"unique-tokens"});

  Study study;
  study.settings = settings;
  study.laws = laws_of(flags);
  if (!flags.has("compute")) reject("give --compute");
  study.goal = *flags.axis("compute");
  study.unique_tokens = flags.axis("unique-tokens").value_or(study.unique_tokens);
  study.max_epochs = flags.axis("max-epochs").value_or(study.max_epochs);
  study.repeat_decay = flags.axis("repeat-decay");
  study.inference_tokens = flags.axis("inference-tokens").value_or(study.inference_tokens);
  study.params = flags.axis("params").value_or(study.params);
  study.refine = !flags.is_on("no-refine");
  study.landscape = flags.is_on("landscape");
  validate(study);
  return study;
}

}  // namespace isoflop
