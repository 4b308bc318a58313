#include "model/limits.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "isoflop/study.hpp"

namespace isoflop {
namespace {

void validate_draws(const Study& study) {
  const char* flag = study.keep_draws ? "--keep-draws" : "--quantiles";
  for (const Law& law : study.laws) {
    require_draws(law, flag);
    if (law.draws.size() != study.draw_count() || law.draws.size() > limits::draws) {
      reject("{}: every law needs the same number of draws, at most {}; take the first few with --draws",
             flag, limits::draws);
    }
    for (const Constants& draw : law.draws) validate(draw);
  }
  if (study.quantiles.size() > limits::quantiles)
    reject("--quantiles takes at most {} values; --keep-draws stores every draw", limits::quantiles);
  for (const double quantile : study.quantiles) Limit{0, 1}.check("--quantiles", quantile);
}

}  // namespace

void Limit::check(std::string_view what, double value) const {
  if (allows(value)) return;
  reject("{}: {} is out of range; give {}{} to {}{}", what, format_number(value, 12), or_zero ? "0, or " : "",
         format_number(low), format_number(high), or_infinity ? ", or inf" : "");
}

void Limit::check(std::string_view what, const Axis& axis) const {
  // An axis is sorted, so only its ends can be out of range; they may be 0 and inf.
  const std::size_t last = axis.size() - 1;
  for (const std::size_t step : {std::size_t{0}, std::min<std::size_t>(1, last)}) {
    check(what, axis[step]);
    check(what, axis[last - step]);
  }
}

const ConstantKey& constant_key(std::string_view name) {
  const std::string wanted = with_dashes(name);
  std::vector<std::string> names;
  for (const ConstantKey& key : constant_keys) {
    if (with_dashes(key.name) == wanted) return key;
    names.emplace_back(key.name);
  }
  reject("{} is not a constant of a law; {}", in_quotes(name), suggest(name, names));
}

void require_draws(const Law& law, std::string_view flag) {
  if (law.draws.empty())
    reject("{}: the law {} has no bootstrap draws; make one that has with 'isoflop fit runs.csv -o law.toml'",
           flag, in_quotes(law.name));
}

void validate(const Constants& constants) {
  for (const ConstantKey& key : constant_keys) key.limit.check(key.name, constants.*key.member);
}

void validate(const Study& study) {
  if (study.laws.empty()) reject("--law: name at least one law");
  for (const Law& law : study.laws) {
    blame("--law " + in_quotes(law.name), [&] { validate(law.constants); });
    if (!study.repeat_decay && law.constants.repeat_decay != study.laws.front().constants.repeat_decay &&
        study.unique_tokens.front() < infinity) {
      reject("the laws {} and {} differ in repeat_decay; choose one value with --repeat-decay",
             in_quotes(study.laws.front().name), in_quotes(law.name));
    }
  }
  if (study.question == Question::budget) {
    limits::compute.check("--compute", study.goal);
  } else {
    limits::loss.check(study.match ? "--match, as a loss" : "--target-loss", study.goal);
  }
  if (study.match) {
    if (study.question != Question::target || study.goal.size() != 1)
      reject("--match needs the target question, with one target");
    limits::params.check("--match", study.match->params);
    limits::tokens.check("--match", study.match->tokens);
  }
  limits::unique_tokens.check("--unique-tokens", study.unique_tokens);
  limits::epochs.check("--max-epochs", study.max_epochs);
  limits::decay.check("--repeat-decay", study.decays());
  limits::inference_tokens.check("--inference-tokens", study.inference_tokens);
  limits::context.check("--context", study.context);
  limits::aspect.check("--aspect", study.aspect);
  limits::params.check("--params", study.params);
  limits::within.check("--within", study.within);
  if (study.label && study.label->values.size() != study.goal.size()) {
    reject("--{}: some values are so close that they give the same compute; space them more widely",
           study.label->name);
  }
  if (study.uses_draws()) validate_draws(study);
}

}  // namespace isoflop
