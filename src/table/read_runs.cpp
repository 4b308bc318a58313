// The plain SHA-256 calls link statically without the rest of OpenSSL.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/condition.hpp"
#include "table/heading.hpp"
#include "table/run_table.hpp"

namespace isoflop {
namespace {

class Digest {
 public:
  Digest() { SHA256_Init(&context_); }
  void add(std::string_view bytes) { SHA256_Update(&context_, bytes.data(), bytes.size()); }
  std::string text() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256_Final(digest.data(), &context_);
    return formatted("{:02x}", fmt::join(digest, ""));
  }

 private:
  SHA256_CTX context_{};
};

std::string quoted_name(const std::string& name) {
  return name == "standard input" || name == "the table" ? name : in_quotes(name);
}

/// A column that the user names must be in one of the files, though not in all.
void require_column(const std::deque<Source>& sources, Mention flag, const std::string& name) {
  blame(flag, [&] {
    if (std::ranges::none_of(sources, [&](const Source& source) {
          return find_column(source.sheet.header, name).has_value();
        }))
      reject_missing_column(sources.front().sheet.header, name);
  });
}

/// A spreadsheet's last rows may sum up the others.
bool is_summary(const Sheet& sheet, std::size_t row) {
  constexpr std::size_t last_rows = 4;
  const auto is_word = [&](std::size_t at, std::size_t column) {
    return Heading(sheet.cell(at, column))
        .is({"total", "totals", "grand total", "sum", "mean", "average", "avg", "median"});
  };
  for (std::size_t column = 0;
       row + last_rows >= sheet.rows() && column < std::min<std::size_t>(sheet.header.size(), 3); ++column) {
    if (is_word(row, column) && !is_word(0, column)) return true;
  }
  return false;
}

/// Whether no condition rules a row out. `doubt` then says if one could not be tested.
bool meets(std::span<const Condition> conditions, std::span<const std::optional<std::size_t>> columns,
           const Sheet& sheet, std::size_t row, std::string& doubt) {
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const std::string_view cell = columns[i] ? sheet.cell(row, *columns[i]) : "";
    const std::optional<bool> holds = conditions[i].holds(cell);
    if (!holds.value_or(true)) return false;
    if (!holds)
      doubt = formatted("{} is {}", trim(conditions[i].column()), cell.empty() ? "blank" : in_quotes(cell));
  }
  return true;
}

void keep_rows(std::deque<Source>& sources, const TableOptions& options, Runs& runs) {
  std::vector<Condition> conditions;
  for (const std::string& text : options.where) {
    conditions.push_back(blame(option("where"), [&] { return Condition(text); }));
    require_column(sources, option("where"), conditions.back().column());
  }
  LeftOut incomparable;
  LeftOut summaries;
  for (Source& source : sources) {
    std::vector<std::optional<std::size_t>> columns(conditions.size());
    for (std::size_t i = 0; i < conditions.size(); ++i)
      columns[i] = find_column(source.sheet.header, conditions[i].column());
    for (std::size_t row = 0; row < source.sheet.rows(); ++row) {
      bool kept = !is_summary(source.sheet, row);
      if (!kept) summaries.add(runs, source, row, "it sums up the others");
      std::string doubt;
      kept = kept && meets(conditions, columns, source.sheet, row, doubt);
      if (kept) doubt.empty() ? source.kept.push_back(row) : incomparable.add(runs, source, row, doubt);
    }
  }
  if (!summaries.text().empty()) runs.notes.push_back("Left out: " + summaries.text() + ".");
  if (!incomparable.text().empty())
    runs.notes.push_back(say("Left out, as <where> cannot compare them: {}.", incomparable.text()));
  if (!options.where.empty() &&
      std::ranges::all_of(sources, [](const Source& source) { return source.kept.empty(); }))
    reject("no row meets <where={}>; check the value's spelling", join(options.where, " and "));
}

/// How many of size, tokens and compute a source gives, or 0 if it has no loss.
int completeness(const Source& source) {
  const Columns& columns = source.columns;
  const bool tokens = columns[Role::tokens] || (columns[Role::unique_tokens] && columns[Role::epochs]);
  const int given =
      int{columns[Role::params].has_value()} + int{tokens} + int{columns[Role::compute].has_value()};
  return columns[Role::loss] ? std::min(given, 2) : 0;
}

void require_roles(const Source& source) {
  const std::string found = formatted("among the columns {}", in_quotes(join(source.sheet.header)));
  if (!source.columns[Role::loss]) reject("there is no loss {}; name it with <loss-column>", found);
  if (completeness(source) == 0)
    reject("there is no size, token count or compute {}; name them with <params-column> and <tokens-column>",
           found);
}

/// Files may name a column differently, but must not hold different kinds of loss.
void record_columns(const Source& source, Runs& runs) {
  const auto kind = [](const std::string& text) {
    const Heading heading(text);
    return std::pair(heading.has({"train", "training", "trainloss"}), heading.has({"bpb", "bpc", "bits"}));
  };
  for (std::size_t role = 0; role < role_names.size(); ++role) {
    if (const auto column = source.columns.of_role[role])
      runs.columns.try_emplace(role_names[role], source.sheet.header[*column]);
  }
  const std::string& loss = source.heading(Role::loss);
  if (kind(loss) != kind(runs.columns["loss"])) {
    reject("its loss is {}, where another file's is {}; choose one with <loss-column>", in_quotes(loss),
           in_quotes(runs.columns["loss"]));
  }
  const std::string note =
      formatted("{} is a perplexity, so the loss is its natural logarithm.", in_quotes(loss));
  if (is_perplexity(loss) && std::ranges::find(runs.notes, note) == runs.notes.end())
    runs.notes.push_back(note);
}

SourceRows read_all_rows(const std::deque<Source>& sources, Runs& runs) {
  const Source& fullest = *std::ranges::max_element(sources, {}, completeness);
  blame(quoted_name(fullest.name), [&] { require_roles(fullest); });
  SourceRows rows;
  LeftOut lacking;
  for (const Source& source : sources) {
    blame(quoted_name(source.name), [&] {
      if (completeness(source) < completeness(fullest)) {
        for (const std::size_t row : source.kept)
          lacking.add(runs, source, row,
                      source.columns[Role::loss] ? "it lacks the size or the tokens" : "it has no loss");
        return;
      }
      record_columns(source, runs);
      const SourceRows own = read_rows(source, runs, lacking);
      if (!own.empty()) check_units(own);
      rows.insert(rows.end(), own.begin(), own.end());
    });
  }
  if (rows.empty())
    reject("{}: no row has all its values: {}", quoted_name(runs.input), lacking.text().substr(0, 200));
  if (!lacking.text().empty())
    runs.notes.push_back("Left out for want of a positive number: " + lacking.text() + ".");
  return rows;
}

void compare_with_6nd(Runs& runs) {
  std::vector<double> ratios;
  const Run* first = nullptr;
  for (const Run& run : runs.rows) {
    const double ratio = run.compute / (6 * run.params * run.tokens);
    if (!(std::abs(ratio - 1) > 0.05)) continue;
    if (ratios.empty()) first = &run;
    ratios.push_back(ratio);
  }
  if (ratios.empty()) return;
  const auto [low, high] = std::ranges::minmax(ratios);
  // A few such rows are slips or rounding; more are another way of counting.
  if (10 * ratios.size() > runs.rows.size()) runs.compute_over_6nd = {low, high};
  runs.notes.push_back(
      formatted("Compute disagrees with 6ND in {} rows, the first on {}: it is {} to {} times as much. A "
                "law is fitted to size and tokens, and plans with 6ND.",
                ratios.size(), runs.place(*first), format_number(low, 3), format_number(high, 3)));
}

void read_sources(std::deque<Source>& sources, const TableOptions& options, Runs& runs) {
  for (const Source& source : sources) runs.files.push_back({source.name, source.sheet.row_noun});
  const auto in_input = [&](auto step) { blame(quoted_name(runs.input), step); };
  in_input([&] {
    for (std::size_t role = 0; role < role_names.size(); ++role) {
      const auto chosen = options.columns.find(role_names[role]);
      if (chosen != options.columns.end() && chosen->second != "none")
        require_column(sources, option_of(static_cast<Role>(role)), chosen->second);
    }
    for (const std::string& name : options.pool) require_column(sources, option("pool"), name);
    for (const std::string& name : options.best_of) require_column(sources, option("best-of"), name);
    keep_rows(sources, options, runs);
  });
  for (Source& source : sources)
    source.columns =
        blame(quoted_name(source.name), [&] { return columns_of(source.sheet, source.kept, options); });

  SourceRows rows = read_all_rows(sources, runs);
  in_input([&] {
    resolve_settings(sources, options, rows, runs);
    group_checkpoints(sources, !options.columns.contains("run"), rows, runs);
    apply_epochs(rows, runs);
  });
  runs.rows.reserve(rows.size());
  for (const SourceRow& row : rows) runs.rows.push_back(row.run);
  compare_with_6nd(runs);
}

}  // namespace

std::string Runs::place(const Run& run) const {
  const std::string row =
      formatted("{} {}", run.file < files.size() ? files[run.file].row_noun : "line", run.line);
  return files.size() > 1 ? formatted("{} {}", in_quotes(files[run.file].name), row) : row;
}

Runs read_runs(std::span<const std::filesystem::path> paths, const TableOptions& options) {
  if (paths.empty()) reject("name a table of runs");
  Runs runs;
  runs.where = options.where;
  std::deque<Source> sources;
  std::set<std::filesystem::path> seen;
  Digest digest;
  std::size_t bytes = 0;
  for (const std::filesystem::path& path : paths) {
    const std::string text = read_text(path, most_table_bytes);
    const std::string name = path == "-" ? "standard input" : path.string();
    bytes += text.size();
    if (bytes > most_table_bytes)
      reject("the files are over the limit of {} together", format_bytes(most_table_bytes));
    if (!seen.insert(std::filesystem::absolute(path).lexically_normal()).second)
      reject("{} is named twice, so its runs would count twice", quoted_name(name));
    digest.add(text);
    Source& source = sources.emplace_back(Source{name, sources.size(), {}, {}, {}});
    source.sheet = blame(quoted_name(name), [&] {
      return read_sheet(text, [&](const Header& row) { return roles_named_by(row, options); }, 2);
    });
  }
  runs.input =
      sources.front().name + (sources.size() > 1 ? formatted(" and {} more", sources.size() - 1) : "");
  runs.sha256 = digest.text();
  read_sources(sources, options, runs);
  return runs;
}

Runs read_runs(const Sheet& sheet, const TableOptions& options) {
  if (sheet.rows() == 0) reject("the table has no rows");
  Runs runs;
  runs.where = options.where;
  runs.input = "the table";
  Digest digest;
  digest.add(join(sheet.header, ","));
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    checkpoint();
    for (std::size_t column = 0; column < sheet.header.size(); ++column) {
      digest.add(column == 0 ? "\n" : ",");
      digest.add(sheet.cell(row, column));
    }
  }
  runs.sha256 = digest.text();
  std::deque<Source> sources{{runs.input, 0, sheet, {}, {}}};
  read_sources(sources, options, runs);
  return runs;
}

Runs read_runs(const std::filesystem::path& path, const TableOptions& options) {
  return read_runs(std::span(&path, 1), options);
}

}  // namespace isoflop
