#pragma once

// The wording that reports share.

#include <functional>

#include "isoflop/plan.hpp"
#include "report/document.hpp"

namespace isoflop {

/// In FLOP, GPU-hours, days and dollars, as far as the bill has them.
std::string training_text(const Bill& bill);
std::string serving_text(const Bill& bill);
/// In the last of those alone.
std::string total_text(const Bill& bill);

/// To three digits, as is all that reports say of a plan: "319B".
std::string short_count(double value);
/// "$66.1M"
std::string dollars_text(double dollars);
/// In dollars if there is a price, and otherwise in FLOP.
std::string amount_text(double flop, const Economics& economics);
/// The same, with its share of a solution's cost.
std::string share_text(double flop, const Solution& of, const Economics& economics);

/// Less than this is within the accuracy of a difference of costs.
inline bool is_worth_mentioning(double flop, const Solution& of) { return flop > 1e-7 * of.total_compute(); }

/// "80GB"
std::string memory_text(double bytes, int digits = 4);
std::string format_loss(double loss);
std::string format_percent(double share);
/// "319B parameters on 5.22T tokens", with any choices.
std::string model_text(const Solution& solution, const Law& law);
/// "as good as 70B on 1.4T tokens"
std::string match_phrase(const Model& model);
/// "5.22T (16.3 per parameter, 1.3 epochs)"
std::string tokens_text(const Solution& solution);
/// "experts=8, G=4"; empty if the law has no choices.
std::string choices_text(const Solution& solution, const Law& law);

/// By over a factor of two, in size or in epochs.
bool opinions_differ(const Plan& plan);
std::string opinions_text(const Plan& plan, const Law& law);

/// The data, context and hardware that the study assumes.
std::vector<std::string> assumptions_of(const Study& study);

/// A table of quantiles under a heading, with `first` as its first row if that is not empty.
void write_uncertainty(Document& out, const Uncertainty& uncertainty, const Economics& economics,
                       const Cells& first = {});
Cells quantile_row(const std::string& name, const std::vector<double>& values,
                   const std::function<std::string(double)>& format);

inline constexpr const char* incomparable_losses =
    "Losses of laws fitted on different data cannot be compared; their sizes and token counts can.";

}  // namespace isoflop
