#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "isoflop/form.hpp"
#include "isoflop/scenario.hpp"

namespace isoflop {

enum class Family : std::uint8_t {
  /// E + (A / N'^alpha + B / D'^beta)^gamma, where N' and D' are discounted by the two decays.
  chinchilla,
  /// E + A / N^alpha + B / D^beta + P · max(D/U − 1, 0)^repeat_power · (N / U^unique_power)^size_power
  overfit,
  /// A Form, with `own` constants and repeat_decay.
  formula,
};

/// Each family reads those that it names.
struct Constants {
  double E = 0;
  double A = 0;
  double alpha = 0;
  double B = 0;
  double beta = 0;
  double gamma = 1;
  double repeat_decay = 15.387756;
  double excess_decay = infinity;
  double P = 0;
  double repeat_power = 1;
  double size_power = 1;
  double unique_power = 1;
  std::vector<double> own{};

  bool operator==(const Constants&) const = default;
};

struct Interval {
  double low = 0;
  double high = 0;
};

/// The runs that a law was fitted on.
struct FittedRange {
  Interval params;
  Interval tokens;
  Interval compute;                            ///< As 6ND.
  std::optional<Interval> compute_over_6nd{};  ///< If their table counted compute in another way.
};

struct Law {
  std::string name;
  std::string source;
  Constants constants;
  std::optional<FittedRange> fitted;
  std::vector<Constants> draws;  ///< Bootstrap refits, which carry the law's uncertainty.
  Family family = Family::chinchilla;
  std::shared_ptr<const Form> form{};  ///< For the formula family.
  std::string caution{};               ///< What every report under it must say.
  bool non_embedding = false;          ///< Its sizes leave the embeddings out.
};

/// The published laws; the first is the default.
const std::vector<Law>& builtin_laws();

/// A built-in law by name, in any letter case, or else a law file by path.
Law find_law(const std::string& name_or_path);

Law read_law(const std::filesystem::path& path);

}  // namespace isoflop
