#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isoflop/study.hpp"
#include "model/limits.hpp"

namespace isoflop {

/// The one definition of a flag, which is also a key of study files.
struct Option {
  std::string_view name;
  std::string_view value;  ///< What the help calls its value; empty for a switch.
  std::string_view help;
  std::string_view group = "Options";
  bool repeatable = false;  ///< Its values are joined by newlines.
};
using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// What `plan` and `sweep` both take.
const Options& scenario_options();
/// Those of scenario_options() with these names.
Options scenario_options(std::initializer_list<std::string_view> names);
/// What only a sweep's study holds.
const Options& cube_options();

/// Typed access to settings. Errors name the flag.
class Flags {
 public:
  explicit Flags(const Settings& settings) : settings_(settings) {}

  [[nodiscard]] bool has(std::string_view name) const { return settings_.contains(name); }
  [[nodiscard]] bool is_on(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::optional<double> number(std::string_view name, Limit limit) const;
  [[nodiscard]] std::optional<std::uint64_t> whole(std::string_view name, std::uint64_t low,
                                                   std::uint64_t high) const;
  [[nodiscard]] std::optional<Axis> axis(std::string_view name) const;
  /// The comma-separated items.
  [[nodiscard]] std::vector<std::string> list(std::string_view name) const;
  /// The setting in lower case, which must be one of `choices`; the first of them if it is absent.
  [[nodiscard]] std::string choice(std::string_view name, const std::vector<std::string>& choices) const;

  /// Rejects any of `names` that is given without one of `partners`.
  void need(std::initializer_list<std::string_view> names,
            std::initializer_list<std::string_view> partners) const;
  /// Rejects two of `names` together.
  void at_most_one(std::initializer_list<std::string_view> names, std::string_view because) const;

 private:
  const Settings& settings_;
};

/// The settings in a study file, whose keys are the names of `options`. Law files are found beside it.
Settings read_study_file(const std::filesystem::path& path, const Options& options);

/// `flags`, and what `file` says of anything that they leave open.
Settings overriding(Settings file, const Settings& flags);

/// The laws that --law names, cut to --draws.
std::vector<Law> laws_of(const Flags& flags);

}  // namespace isoflop
