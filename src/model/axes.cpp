#include "model/axes.hpp"

#include <algorithm>

#include "model/family.hpp"

namespace isoflop {
namespace {

const Axis* if_given(const Axis& axis) { return &axis; }
const Axis* if_given(const std::optional<Axis>& axis) { return axis ? &*axis : nullptr; }

template <auto member>
constexpr AxisInfo::Access stored_in{[](const Study& study) { return if_given(study.*member); },
                                     [](Study& study, Axis axis) { study.*member = std::move(axis); }};

using Kind = AxisInfo::Kind;

// clang-format off
constexpr AxisInfo axis_table[]{
    {Kind::law, "law", "", "scaling law", "law: {}", {}, {}, {},
     {"law", "NAME|FILE", "Built-in laws, law files, or all [besiroglu]", groups::model}},
    {Kind::layer, "quantile", "1", "quantile over the law's draws", "quantile {}", {0, 1}, {0, 1}, {},
     {"quantiles", "SHARES", "Quantiles over a fitted law's draws, as in 0.025,0.5,0.975", groups::draws,
      Option::Several::for_all_rows}},
    {Kind::layer, "draw", "1", "bootstrap draw of the law", "draw {}", {0, limits::draws - 1}, {}, {}, {}},

    {Kind::goal, "compute", "FLOP", "budget for training plus serving", "{} FLOP",
     limits::compute, {1e13, 1e36}, {{1e20, 1e28}, 1e25},
     {"compute", "FLOP", "The least loss for this much training plus serving", groups::question},
     stored_in<&Study::goal>},
    {Kind::goal, "target_loss", "nats/token", "loss to reach", "a loss of {}",
     limits::loss, {0.1, 12}, {{1.8, 3}, 2},
     {"target-loss", "LOSS", "The least training plus serving that reaches this loss", groups::question},
     stored_in<&Study::goal>},
    {Kind::budget_label, "days", "d", "days of training", "{} days",
     {1e-5, 1e5}, {0.01, 3000}, {{1, 1000}, 30},
     {"days", "DAYS", "A budget for training alone, of this long on <gpus>", groups::question}},
    {Kind::budget_label, "hours", "h", "hours of training", "{} hours",
     {1e-4, 1e6}, {0.1, 1e5}, {{0.1, 1000}, 24},
     {"hours", "HOURS", "The same, in hours", groups::question}},
    {Kind::budget_label, "gpus", "1", "number of GPUs", "{} GPUs",
     {1, 1e9}, {1, 1e7}, {{1, 1e6}, 1e4},
     {"gpus", "COUNT", "How many GPUs train the model", groups::hardware}},
    {Kind::budget_label, "dollars", "USD", "budget in dollars", "{}",
     {1e-2, 1e15}, {1e3, 1e13}, {{1e3, 1e10}, 1e7},
     {"dollars", "USD", "A budget of this much money at <price>", groups::question}},

    {Kind::condition, "unique_tokens", "tokens", "unique tokens on hand", "{} unique tokens",
     limits::unique_tokens, {1e3, 1e24}, {{1e10, 1e14}, infinity},
     {"unique-tokens", "TOKENS", "Size of the corpus [inf]", groups::model},
     stored_in<&Study::unique_tokens>},
    {Kind::condition, "max_epochs", "epochs", "most passes over the unique tokens", "at most {} epochs",
     {1e-3, 1e9, false, true}, {0.01, 1e3}, {{1, 100}, infinity},
     {"max-epochs", "EPOCHS", "Most passes over the corpus [inf]", groups::model},
     stored_in<&Study::max_epochs>},
    {Kind::condition, "repeat_decay", "epochs", "decay constant of repeated data", "repeat decay {}",
     limits::decay, {0.1, 1e3}, {{1, 100}, 15},
     {"repeat-decay", "EPOCHS", "How slowly repeated data loses its worth [the law's own]", groups::model},
     stored_in<&Study::repeat_decay>},
    {Kind::condition, "inference_tokens", "tokens", "tokens served", "{} tokens served",
     limits::inference_tokens, {1e3, 1e24}, {{1e9, 1e15}, 0},
     {"inference-tokens", "TOKENS", "Tokens served over the model's life, at training's cost per FLOP [0]",
      groups::serving},
     stored_in<&Study::inference_tokens>},
    {Kind::condition, "context", "tokens", "context length", "a context of {}",
     {1, 1e9, true}, {64, 1e8}, {{1e3, 1e6}, 0},
     {"context", "TOKENS", "Context length, to count attention's cost [0]", groups::model},
     stored_in<&Study::context>},
    {Kind::condition, "max_memory", "bytes", "memory for the weights", "weights within {}",
     limits::memory, {1e6, 1e18}, {{1e9, 1e13}, infinity},
     {"max-memory", "BYTES", "The weights must fit in this, as in 80GB", groups::model},
     stored_in<&Study::max_memory>},

    {Kind::size, "params", "parameters", "model size", "{} parameters",
     limits::params, {1e3, 1e18}, {{1e7, 1e13}, 7e10},
     {"params", "SIZES", "A range to search, or a list to choose from [1e5:1e15:64]", groups::model},
     stored_in<&Study::params>},
};
// clang-format on

constexpr const AxisInfo* first_of_kind(Kind kind) {
  return std::ranges::find(axis_table, kind, &AxisInfo::kind);
}
static_assert(first_of_kind(Kind::size) - first_of_kind(Kind::condition) == scenario_axes - 1);

const AxisInfo* axis_where(auto holds) {
  const AxisInfo* found = std::ranges::find_if(axis_table, holds);
  return found == std::end(axis_table) ? nullptr : found;
}

}  // namespace

std::span<const AxisInfo> all_axes() { return axis_table; }

const AxisInfo* axis_named(std::string_view name) {
  return axis_where([&](const AxisInfo& axis) { return axis.name == name; });
}

const AxisInfo* axis_of_option(std::string_view name) {
  return axis_where([&](const AxisInfo& axis) { return axis.option.name == name; });
}

const AxisInfo& axis_at(int number, Question question) {
  return number == 0 ? first_of_kind(Kind::goal)[static_cast<int>(question)]
                     : first_of_kind(Kind::condition)[number - 1];
}

Axis values_along(int number, const Study& study) {
  const Axis* given = axis_at(number, study.question).access.get(study);
  return given != nullptr ? *given : study.decays();
}

bool limits_memory(const Study& study) {
  const double most = study.max_memory.front() / study.bytes_per_param;
  // A range that is cut to fit ends on a rounded number.
  return study.max_memory.size() > 1 || most < study.params.back() * (1 - 1e-11) ||
         (most < infinity && std::ranges::any_of(study.laws, has_total_params));
}

bool has_own_decays(const Study& study) {
  return !study.repeat_decay && study.unique_tokens.front() < infinity &&
         std::ranges::any_of(
             study.laws,
             [&](const Law& law) { return law.constants.repeat_decay != study.decays().front(); });
}

bool is_own_coordinate(std::string_view name) {
  const AxisInfo* axis = axis_named(name);
  return axis != nullptr && axis->is_optional();
}

bool is_budget_label(std::string_view name) {
  const AxisInfo* axis = axis_named(name);
  return axis != nullptr && axis->kind == Kind::budget_label;
}

const Axis& default_sizes() {
  static const Axis sizes = Axis::parse("1e5:1e15:64");
  return sizes;
}

}  // namespace isoflop
