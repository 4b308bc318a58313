#include "plan/scenario_rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/call.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/make_study.hpp"
#include "plan/plan_rows.hpp"

namespace isoflop {
namespace {

constexpr int size_slot = kernels::Columns::smallest_size;
constexpr int tokens_slot = kernels::Columns::count;

template <class T>
void append_bytes(std::string& key, T value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

const AxisInfo* axis_of_column(const OptionColumn& column) {
  return axis_of_option(column.option->name == "train-compute" ? "compute" : column.option->name);
}

std::optional<int> direct_slot(const OptionColumn& column, const OptionTable& table, const Request& request) {
  const std::string_view name = column.option->name;
  if (name == "tokens") return tokens_slot;
  const AxisInfo* axis = axis_of_column(column);
  if (axis == nullptr || axis->access.get == nullptr || name == "max-memory") return std::nullopt;
  if (axis->kind == AxisInfo::Kind::size &&
      (request.has("max-memory") || table.column("max-memory") != nullptr))
    return std::nullopt;
  return axis->kind == AxisInfo::Kind::goal ? 0 : static_cast<int>(axis - &axis_at(1, Question::budget)) + 1;
}

Model model_of(const Request& request) {
  const auto params = request.number("params", limits::params);
  if (!params)
    reject("give the model's size, as in <params=8B>, and its <tokens> unless they are compute-optimal");
  return {*params, request.number("tokens", limits::tokens).value_or(not_a_number)};
}

ScenarioRows::ScenarioRows(const OptionTable& table, const Request& request, RowKind kind, Blank blank)
    : table_(table), request_(request), kind_(kind), blank_(blank), variant_of_(table.rows) {
  Call call = current_call();
  std::vector<bool> is_direct;
  std::vector<double> least_usual;
  for (const OptionColumn& column : table.columns) {
    call.typed_as[std::string(column.option->name)] = on_one_line(column.heading);
    const auto slot = direct_slot(column, table, request);
    const AxisInfo* axis = axis_of_column(column);
    is_direct.push_back(slot.has_value());
    least_usual.push_back(axis != nullptr ? axis->usual.low : 0);
    if (slot) direct_.push_back({&column, *slot, axis != nullptr ? axis->limit : limits::tokens});
  }
  const CallScope scope(call);

  std::unordered_map<std::string, std::uint32_t> variant_of_key;
  std::string key;
  for (std::size_t row = 0; row < table.rows; ++row) try {
      if (row % 256 == 0) checkpoint();
      key.clear();
      for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const double number = table.columns[i].number(row);
        append_bytes(key, table.columns[i].code(row));
        // The first number that is unusually small is parsed too, so that it can be doubted.
        append_bytes(key, std::array{std::isnan(number), number > 0 && number < least_usual[i]});
        if (!is_direct[i] && !std::isnan(number)) append_bytes(key, number);
      }
      const auto [entry, is_new] = variant_of_key.try_emplace(key, no_answer);
      if (const auto own = is_new ? request_of(row) : std::nullopt) {
        entry->second = static_cast<std::uint32_t>(variants_.size());
        variants_.push_back(parse(*own, row));
      }
      variant_of_[row] = entry->second;
      for (const auto& [column, slot, limit] : direct_) {
        if (!std::isnan(column->number(row))) limit.check(option(column->option->name), column->number(row));
      }
    } catch (const InputError& error) {
      throw InputError(formatted("{}: {}", table.place(row), error.what()), error.option());
    }
}

std::optional<Request> ScenarioRows::request_of(std::size_t row) const {
  Request own;
  for (const OptionColumn& column : table_.columns) {
    if (column.code(row) != OptionColumn::no_text) {
      own.set(column.option->name, column.text(row));
    } else if (!std::isnan(column.number(row))) {
      own.set(column.option->name, std::vector{column.number(row)});
    }
  }
  own.fill_from(request_);
  for (const OptionColumn& column : table_.columns) {
    const std::string_view name = column.option->name;
    if (own.overrides(*column.option)) continue;
    if (blank_ == Blank::no_answer) return std::nullopt;
    // Options that need these are then not refused for want of them.
    if (name == "unique-tokens" || name == "context") own.set(name, name == "context" ? "0" : "inf");
  }
  return own;
}

ScenarioRows::Variant ScenarioRows::parse(const Request& request, std::size_t row) {
  std::string laws;
  for (const char* name : {"law", "draws", "constant", "choose", "experts"})
    laws.append(request.text(name).value_or("")).push_back('\0');
  const auto [entry, is_new] = parsed_.try_emplace(laws);
  Study& study = entry->second;
  if (is_new) {
    (kind_ == RowKind::model ? set_laws_of_model : set_laws)(request, study);
    if (study.laws.size() > 1)
      reject("<law> names {} laws, but a row has one; give each a row of its own, in a column",
             study.laws.size());
  }
  set_conditions(request, study);
  if (kind_ == RowKind::scenario) set_question(request, study);
  require_one_scenario(study);
  if (doubts_.size() < 3) {
    for (const std::string& doubt : doubts_about(request, study)) {
      if (std::ranges::none_of(doubts_, [&](const std::string& told) { return told.ends_with(doubt); }))
        doubts_.push_back(formatted("{}: {}", table_.place(row), doubt));
    }
  }

  Variant variant{study_like(study, laws, request), {}, study.economics};
  std::ranges::copy(
      std::bit_cast<std::array<double, kernels::Columns::count>>(row_of(study, study.laws.front())),
      variant.values.begin());
  if (kind_ == RowKind::model) {
    const Model model = model_of(request);
    variant.values[size_slot] = model.params;
    variant.values[tokens_slot] = model.tokens;
  }
  return variant;
}

/// Rows can share a study unless they differ in something that a Row does not hold.
std::size_t ScenarioRows::study_like(const Study& parsed, const std::string& laws, const Request& request) {
  const bool is_list = !parsed.refines() && parsed.params.size() > 1;
  const bool draws_match = parsed.match && parsed.uses_draws();
  std::string key = laws;
  append_bytes(key, std::array{parsed.aspect, parsed.within, parsed.within_is_loss ? 1.0 : 0.0,
                               parsed.training_only ? 1.0 : 0.0, parsed.more_tokens.value_or(-1),
                               parsed.bytes_per_param, parsed.question == Question::budget ? 0.0 : 1.0,
                               parsed.repeat_decay ? 1.0 : 0.0});
  key.append(is_list ? parsed.params.text() : "")
      .append("\n")
      .append(draws_match ? request.text("match").value() : "");
  const auto [entry, is_new] = study_numbers_.try_emplace(key, studies_.size());
  if (is_new) {
    Study& study = studies_.emplace_back(kind_ == RowKind::model ? as_for_a_model(parsed) : parsed);
    if (!is_list) study.params = default_sizes();
    study.refine = !is_list;
    study.label.reset();
    study.max_memory = infinity;
    if (!draws_match) study.match.reset();
    if (!study.uses_draws()) study.laws.front().draws = {};
  }
  return entry->second;
}

std::vector<ScenarioRows::Batch> ScenarioRows::batches(std::size_t begin, std::size_t end) const {
  std::vector<Batch> batches;
  std::unordered_map<std::size_t, std::size_t> batch_of_study;
  for (std::size_t number = begin; number < end; ++number) {
    if (variant_of_[number] == no_answer) continue;
    const Variant& variant = variants_[variant_of_[number]];
    Values values = variant.values;
    for (const auto& [column, slot, limit] : direct_) {
      const double own = column->number(number);
      if (std::isnan(own)) continue;
      values[slot] = own;
      if (slot == size_slot) values[kernels::Columns::largest_size] = own;
    }
    const auto [entry, is_new] = batch_of_study.try_emplace(variant.study, batches.size());
    if (is_new) batches.push_back({&studies_[variant.study], {}, {}, {}});
    Batch& batch = batches[entry->second];
    batch.numbers.push_back(number);
    std::memcpy(static_cast<void*>(&batch.rows.emplace_back()), values.data(), sizeof(Row));
    if (kind_ == RowKind::model) batch.models.push_back({values[size_slot], values[tokens_slot]});
  }
  return batches;
}

}  // namespace isoflop
