#include <set>

#include "base/numbers.hpp"
#include "formula/make_form.hpp"
#include "model/family.hpp"
#include "model/toml_file.hpp"

namespace isoflop {
namespace {

double toml_number(const toml::node& node) {
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* text = node.as_string()) return parse_number(text->get());
  reject("the value must be a number");
}

Interval read_interval(const toml::table& fit, std::string_view name) {
  const toml::array* ends = fit[name].as_array();
  if (ends == nullptr || ends->size() != 2) reject("[fit] needs {} = [low, high]", name);
  const Interval interval{toml_number((*ends)[0]), toml_number((*ends)[1])};
  if (!(interval.low > 0 && interval.low <= interval.high && interval.high < infinity))
    reject("[fit] {} must be [low, high], both above 0", name);
  return interval;
}

/// The rest of [fit] is a record for the reader.
void read_fit(const toml::table& fit, Law& law) {
  law.fitted = {read_interval(fit, "params"), read_interval(fit, "tokens"), read_interval(fit, "compute")};
  if (fit.contains("compute_over_6nd")) law.fitted->compute_over_6nd = read_interval(fit, "compute_over_6nd");
  law.source = "fitted to " + fit["input"].value_or(std::string("runs"));
  law.non_embedding =
      law.non_embedding || names_non_embedding(fit["columns"]["params"].value_or(std::string_view()));
}

/// An array per constant that varies.
void read_draws(const toml::table& draws, Law& law) {
  for (const auto& [name, node] : draws) {
    const ConstantKey key = constant_key(law, name.str());
    const toml::array* values = node.as_array();
    if (values == nullptr || values->empty() || (!law.draws.empty() && values->size() != law.draws.size()))
      reject("[draws] {} must be an array as long as the others", key.name);
    law.draws.resize(values->size(), law.constants);
    for (std::size_t i = 0; i < values->size(); ++i) {
      key.of(law.draws[i]) = toml_number((*values)[i]);
      key.limit.check(key.name, key.of(law.draws[i]));
    }
  }
}

class LawFile {
 public:
  explicit LawFile(const std::filesystem::path& path)
      : path_(path),
        file_(read_toml(path, R"(a law file has lines like alpha = 0.34, and a formula goes in quotes)")) {}

  Law read() {
    Law law{
        .name = path_.string(), .source = "a law file", .constants = Constants(), .fitted = {}, .draws = {}};
    take("family",
         [&](const toml::node& node) { law.family = family_named(node.value_or(std::string_view())); });
    if (law.family == Family::formula) read_form(law);
    if (!discounts_repeats(law)) law.constants.repeat_decay = infinity;
    take("non_embedding", [&](const toml::node& node) {
      if (!node.is_boolean()) reject("non_embedding is true or false");
      law.non_embedding = node.value_or(false);
    });
    read_constants(law);
    take("fit", [&](const toml::node& node) { read_fit(section(node), law); });
    take("draws", [&](const toml::node& node) { read_draws(section(node), law); });
    return law;
  }

 private:
  struct Entry {
    std::string name;
    const toml::node* node;
    toml::source_region source;
  };

  /// In the order of the file.
  static std::vector<Entry> entries_of(const toml::table& table) {
    std::vector<Entry> entries;
    for (const auto& [key, node] : table) entries.push_back({std::string(key.str()), &node, key.source()});
    std::ranges::sort(entries, {}, [](const Entry& entry) {
      return std::pair(entry.source.begin.line, entry.source.begin.column);
    });
    return entries;
  }

  static const toml::table& section(const toml::node& node) {
    if (!node.is_table()) reject("this must be a section, with its name in [brackets] on a line of its own");
    return *node.as_table();
  }

  /// Reads a key of the top level, in any letter case, if it is there.
  template <class Read>
  void take(std::string_view name, Read read) {
    bool found = false;
    for (const auto& [key, node] : file_) {
      if (with_dashes(key.str()) != with_dashes(name)) continue;
      places_[std::string(name)] = place_in(path_, key.source());
      if (std::exchange(found, true)) reject("{}: {} is given twice", place_in(path_, key.source()), name);
      taken_.emplace(key.str());
      blame(place_in(path_, key.source()), [&, &node = node] { read(node); });
    }
  }

  template <class Read>
  void take_each(std::string_view name, Read read) {
    std::vector<Entry> entries;
    take(name, [&](const toml::node& node) { entries = entries_of(section(node)); });
    for (const Entry& entry : entries) {
      const std::string& place = places_[entry.name] = place_in(path_, entry.source);
      blame(place, [&] { blame(on_one_line(entry.name), [&] { read(entry.name, *entry.node); }); });
    }
  }

  static std::string formula_text(const toml::node& node) {
    if (node.is_number()) return format_exact(toml_number(node));
    if (trim(node.value_or(std::string_view())).empty())
      reject(R"(a formula is text in quotes, as in "6 * N")");
    return node.value_or(std::string());
  }

  void read_form(Law& law) {
    Form form{{"loss", ""}};
    take_each("constants", [&](const std::string& name, const toml::node& node) {
      form.constants.push_back(name);
      law.constants.own.push_back(toml_number(node));
      if (!limits::any_constant.allows(law.constants.own.back()))
        limits::any_constant.refuse(law.constants.own.back());
    });
    take_each("choose", [&](const std::string& name, const toml::node& node) {
      std::vector<double>& values = form.choices.emplace_back(Choice{name, {}}).values;
      if (const toml::array* array = node.as_array()) {
        for (const toml::node& item : *array) values.push_back(toml_number(item));
      } else {
        values.push_back(toml_number(node));
      }
    });
    take_each("let", [&](const std::string& name, const toml::node& node) {
      form.parts.push_back({name, formula_text(node)});
    });
    for (Formula* formula :
         {&form.loss, &form.train_flop_per_token, &form.serve_flop_per_token, &form.total_params})
      take(formula->name, [&](const toml::node& node) { formula->text = formula_text(node); });
    for (const Formula* formula :
         {&form.loss, &form.train_flop_per_token, &form.serve_flop_per_token, &form.total_params}) {
      if (formula->text.empty() && places_.contains(formula->name))
        reject("{}: {} would do nothing under a [section]; move it above the first one",
               places_[formula->name], formula->name);
    }
    if (form.loss.text.empty())
      reject(
          R"({} lacks loss; write one above the first [section], as in loss = "E + A / N^alpha + B / D^beta")",
          in_quotes(path_.string()));
    law.form = make_form(std::move(form), [&](const std::string& name) { return places_[name]; });
    if (!law.form->uses_unique && std::ranges::count(law.form->constants, "repeat_decay") > 0)
      reject("{}: a loss without U has a repeat_decay already; set it above the first [section]",
             places_["repeat_decay"]);
  }

  void read_constants(Law& law) const {
    std::set<std::string_view> given;
    for (const auto& [name, node] : file_) {
      if (taken_.contains(name.str()) || (node.is_table() && (name == "fit" || name == "draws"))) continue;
      blame(place_in(path_, name.source()), [&, &name = name, &node = node] {
        const ConstantKey key = top_level_key(law, name.str());
        if (!given.insert(key.name).second) reject("{} is given twice", key.name);
        key.of(law.constants) = toml_number(node);
        key.limit.check(key.name, key.of(law.constants));
      });
    }
    for (const ConstantKey& key : keys_of(law)) {
      if (key.member != nullptr && key.required && !given.contains(key.name)) {
        reject("{} lacks {}; a law needs E, A, alpha, B and beta{}", in_quotes(path_.string()), key.name,
               law.family == Family::overfit ? ", and this one P" : "");
      }
    }
  }

  static ConstantKey top_level_key(const Law& law, std::string_view name) {
    const auto key = find_key(law, name);
    if (key && key->member != nullptr) return *key;
    if (law.family == Family::formula) {
      if (with_dashes(name) == "repeat-decay")
        reject("repeat_decay does nothing in a law whose loss uses U; remove it");
      reject("{} is not a key of a formula law, whose constants go under [constants]; {}", in_quotes(name),
             suggest(name, {"loss", "train_flop_per_token", "serve_flop_per_token", "total_params",
                            "repeat_decay", "constants", "let", "choose"}));
    }
    if (name == "loss" || name == "constants")
      reject(R"({} belongs to a formula; put family = "formula" first)", name);
    if (law.family == Family::chinchilla && name == "P")
      reject(R"(P is a constant of another family; put family = "overfit" first)");
    return constant_key(law, name);
  }

  const std::filesystem::path& path_;
  toml::table file_;
  std::set<std::string, std::less<>> taken_;
  std::map<std::string, std::string> places_;
};

}  // namespace

Law read_law(const std::filesystem::path& path) { return LawFile(path).read(); }

}  // namespace isoflop
