#include "table/columns.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace isoflop {
namespace {

using Names = std::initializer_list<std::string_view>;

/// "throughput/totalTokens" as the words throughput, total and tokens, with any unit taken out.
class Heading {
 public:
  explicit Heading(std::string_view text) {
    std::string word;
    unsigned char previous = 0;
    for (const unsigned char letter : std::string(text.substr(0, 200)) + " ") {
      const bool breaks = std::isalnum(letter) == 0 ||
                          (std::isupper(letter) != 0 && std::islower(previous) != 0 && word.size() > 2);
      if (breaks && !word.empty()) words_.push_back(lowercase(std::exchange(word, {})));
      if (std::isalnum(letter) != 0) word += static_cast<char>(letter);
      previous = letter;
    }
    take_unit();
  }

  [[nodiscard]] double unit() const { return unit_; }
  [[nodiscard]] bool is(Names names) const {
    return std::ranges::find(names, join(words_, " ")) != names.end();
  }
  [[nodiscard]] bool has(Names names) const {
    return std::ranges::find_first_of(words_, names) != words_.end();
  }

 private:
  void take_unit() {
    static const std::map<std::string_view, double> flop_prefixes{
        {"m", 1e6},     {"g", 1e9},  {"giga", 1e9}, {"t", 1e12}, {"tera", 1e12}, {"p", 1e15},
        {"peta", 1e15}, {"e", 1e18}, {"exa", 1e18}, {"z", 1e21}, {"zetta", 1e21}};
    static const std::map<std::string_view, double> multiples{
        {"k", 1e3},        {"thousand", 1e3}, {"thousands", 1e3}, {"m", 1e6},         {"million", 1e6},
        {"millions", 1e6}, {"b", 1e9},        {"g", 1e9},         {"bn", 1e9},        {"billion", 1e9},
        {"billions", 1e9}, {"t", 1e12},       {"trillion", 1e12}, {"trillions", 1e12}};
    std::vector<std::string> kept;
    const bool in_days = has({"day", "days", "pfdays"});
    for (std::string word : words_) {
      if (word == "pf" || word == "pfs" || word == "pfdays") word = "pflop";
      const std::size_t flop = word.find("flop");
      if (const auto prefix = flop_prefixes.find(word.substr(0, flop));
          flop != std::string::npos && prefix != flop_prefixes.end()) {
        unit_ *= prefix->second * (in_days ? 86400 : 1);
        kept.emplace_back("flop");
      } else if (const auto multiple = multiples.find(word);
                 multiple != multiples.end() && words_.size() > 1) {
        unit_ *= multiple->second;
      } else if (word.size() <= 4 && word.starts_with("1e") && word.size() > 2 &&
                 word.find_first_not_of("0123456789", 2) == std::string::npos) {
        unit_ *= std::stod(word);
      } else if (word != "in" && !(in_days && word == "s")) {
        kept.push_back(word);
      }
    }
    words_ = std::move(kept);
  }

  std::vector<std::string> words_;
  double unit_ = 1;
};

enum class Match : std::uint8_t { none, symbol, name };

Match match(Role role, const std::string& text) {
  // A tracker's band round a curve.
  if (lowercase(text).ends_with("__min") || lowercase(text).ends_with("__max")) return Match::none;
  const Heading heading(text);
  const bool params =
      heading.has({"params", "parameters", "param", "parameter", "nparams", "numparams", "modelsize"}) ||
      heading.is({"model size"});
  const bool tokens = heading.has({"tokens", "token", "tok", "toks", "ntokens", "numtokens"});
  const bool compute = heading.has({"flop", "flops", "compute", "flos"});
  const bool loss = heading.has({"loss", "nll", "crossentropy", "valloss", "trainloss", "evalloss"}) ||
                    heading.is({"cross entropy"});
  const bool unique = heading.has({"unique", "uniquetokens"});
  const bool rate = heading.has({"per", "sec", "second", "s", "ratio", "rate", "norm", "batch", "scale",
                                 "weight", "std", "stderr", "time", "log", "log10", "ln", "warmup", "dtype"});
  const bool alone = !rate && int{params} + int{tokens} + int{compute} + int{loss} <= 1;
  const auto as = [&](bool named, Names symbols) {
    if (named) return Match::name;
    return heading.is(symbols) ? Match::symbol : Match::none;
  };
  switch (role) {
    case Role::params: return as(params && alone, {"n", "size"});
    case Role::tokens: return as(tokens && alone && !unique, {"d", "data", "data size", "dataset size"});
    case Role::compute: return as(compute && alone, {"c", "budget"});
    case Role::loss:
      return as(loss && !heading.has({"scale", "weight", "std", "stderr", "log", "log10", "ln"}), {"l"});
    case Role::unique_tokens: return as(unique && alone && !params, {"u"});
    case Role::run: break;
  }
  return as(heading.is({"run", "run id", "run name", "runid"}), {"name"});
}

std::vector<std::string> all_in_quotes(const Header& names) {
  std::vector<std::string> texts;
  for (const std::string& name : names) {
    if (!name.empty()) texts.push_back(in_quotes(name));
  }
  return texts;
}

}  // namespace

int roles_named_by(const Header& row, const TableOptions& options) {
  int roles = 0;
  for (std::size_t number = 0; number < role_names.size(); ++number) {
    const auto chosen = options.columns.find(role_names[number]);
    const auto fills = [&](const std::string& text) {
      return match(static_cast<Role>(number), text) != Match::none ||
             (chosen != options.columns.end() && lowercase(text) == lowercase(chosen->second));
    };
    roles += std::ranges::any_of(row, fills) ? 1 : 0;
  }
  return roles;
}

std::size_t column_named(const Header& header, std::string_view name) {
  name = trim(name);
  for (const bool exact : {true, false}) {
    const auto same = [&](const std::string& heading) {
      return exact ? heading == name : lowercase(heading) == lowercase(name);
    };
    const auto count = std::ranges::count_if(header, same);
    if (count > 1) reject("{} columns are called {}; rename all but one", count, in_quotes(name));
    if (count == 1) return static_cast<std::size_t>(std::ranges::find_if(header, same) - header.begin());
  }
  reject("there is no column {}; {}", in_quotes(name), suggest(in_quotes(name), all_in_quotes(header)));
}

std::optional<std::size_t> column_for(Role role, const Header& header, const TableOptions& options) {
  const std::string name = role_names[static_cast<std::size_t>(role)];
  const std::string flag = "--" + with_dashes(name) + "-column";
  if (const auto chosen = options.columns.find(name); chosen != options.columns.end()) {
    if (chosen->second == "none") return std::nullopt;
    return blame(flag, [&] { return column_named(header, chosen->second); });
  }
  // Beside a plain "tokens", "d" is a depth; but beside "z_loss", "L" may well be the loss.
  const bool has_plain_name = std::ranges::any_of(header, [&](const std::string& text) {
    return match(role, text) == Match::name &&
           (role == Role::run || Heading(text).is({"params", "parameters", "model size", "tokens", "compute",
                                                   "flop", "flops", "loss", "unique tokens"}));
  });
  Header candidates;
  std::ranges::copy_if(header, std::back_inserter(candidates), [&](const std::string& text) {
    return match(role, text) == Match::name || (match(role, text) == Match::symbol && !has_plain_name);
  });
  if (candidates.empty()) return std::nullopt;
  if (candidates.size() > 1)
    reject("several columns could be the {}: {}; choose one with {}", name, join(all_in_quotes(candidates)),
           flag);
  return column_named(header, candidates.front());
}

double unit_of(std::string_view heading) { return Heading(heading).unit(); }

bool counts_steps(const Header& header) {
  return std::ranges::any_of(header, [](const std::string& text) {
    return Heading(text).is({"step", "global step", "train step", "iteration", "iter", "checkpoint"});
  });
}

}  // namespace isoflop
