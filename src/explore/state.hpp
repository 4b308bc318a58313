#pragma once

#include "model/axes.hpp"
#include "model/request.hpp"
#include "plot/captions.hpp"

namespace isoflop::explore {

/// An option, or a constant of the law, that has a slider.
struct Dial {
  std::string key;
  std::string words;
  plot::Caption caption;
  std::string dimension;  ///< That a sweep over it has; empty if it cannot be swept.
  Interval span;
  Limit limit;
  std::string when_blank;  ///< What leaving it out means; empty if it must have a value.
  bool is_whole = false;

  /// Round numbers across its span, about evenly spaced by ratio, or by difference if it reaches 0.
  [[nodiscard]] std::vector<double> steps(std::size_t count, double slack) const;
  /// As it would be typed.
  [[nodiscard]] std::string text(double value) const;
  /// NaN if the text is not one number.
  [[nodiscard]] double value(std::string_view text) const;
};

inline constexpr std::string_view constant_prefix = "constant.";

/// What the live page shows. Its keys are `plan`'s options; `question`, which names one of them;
/// `constant.NAME`; `variable`, `x` and `y` for the map; and `from.KEY` and `to.KEY` for a dial's span.
class State {
 public:
  /// Fills in what is needed and drops what has no effect. Throws InputError for a key or a law that is not
  /// offered, and for more values than a page should ask about. It refers to the laws.
  State(Settings settings, std::span<const Law> laws);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Empty if it is absent.
  [[nodiscard]] std::string operator[](std::string_view key) const;
  void set(const std::string& key, std::string text) { settings_[key] = std::move(text); }

  [[nodiscard]] std::span<const Law> laws() const { return laws_; }
  [[nodiscard]] const Law& law() const { return *law_; }
  [[nodiscard]] const std::vector<Dial>& dials() const { return dials_; }
  /// Null if there is none.
  [[nodiscard]] const Dial* dial(std::string_view key) const;
  [[nodiscard]] bool needs_hardware() const;

  /// The options of `plan` that say the same.
  [[nodiscard]] Settings options() const;
  /// Those, with the law lent, so that no file is opened.
  [[nodiscard]] Request request() const;

 private:
  void complete_question();
  void add_dials();
  void add_dial(Dial dial);
  void erase(std::string_view key);

  Settings settings_;
  std::span<const Law> laws_;
  const Law* law_;
  std::vector<Dial> dials_;
};

/// The options that each ask a question.
Options questions();

}  // namespace isoflop::explore
