#include <cstdio>

#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "cube/export.hpp"

namespace isoflop::cli {
namespace {

std::vector<const Variable*> variables_of(const Layout& layout, const Slice& slice, const Flags& flags) {
  std::vector<const Variable*> variables;
  for (const std::string& name : flags.list("variables"))
    variables.push_back(blame("--variables", [&] { return &variable_named(layout, name); }));
  if (!variables.empty()) return variables;

  const bool has_both = layout.study().keep_draws && !layout.study().quantiles.empty();
  const Layer left_out = slice[Slice::draw].count < slice[Slice::draw].length ? Layer::quantile : Layer::draw;
  if (has_both)
    print_note(fmt::format("the {} have other rows, and are left out; name them in --variables",
                           left_out == Layer::draw ? "draws" : "quantiles"));
  for (const Variable& variable : layout.variables()) {
    if (!has_both || variable.layer != left_out) variables.push_back(&variable);
  }
  return variables;
}

int run_export(const Invocation& invocation) {
  const Flags flags(invocation.settings);
  const auto output = flags.text("output");
  const bool force = flags.is_on("force");
  if (output) check_output(*output, force, invocation.file);
  const std::string extension = lowercase(std::filesystem::path(output.value_or("")).extension().string());
  const bool json = flags.has("format") ? flags.choice("format", {"csv", "jsonl"}) == "jsonl"
                                        : extension == ".jsonl" || extension == ".ndjson";

  if (!flags.has("format") && !json && !extension.empty() && extension != ".csv" && extension != ".txt") {
    reject("--output: export does not write {} files; end the name in .csv or .jsonl, or give --format",
           extension);
  }

  const CubeReader cube(invocation.file);
  const Slice slice = slice_of(cube, flags);
  std::optional<PendingFile> file;
  if (output) file.emplace(*output, force);
  export_table(cube, slice, variables_of(cube.layout(), slice, flags),
               json ? TableFormat::json_lines : TableFormat::csv, threads_of(flags),
               [&](std::string_view text) {
                 if (file) {
                   file->write(text);
                 } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
                   throw std::runtime_error("cannot write to standard output");
                 }
               });
  if (file) file->commit();
  return 0;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a cube, or a slice of it, as tidy CSV or JSON Lines",
          "study.h5 --at max_epochs=4 > study.csv",
          "CUBE",
          true,
          {at_option,
           {"variables", "NAMES", "The variables to write [all]"},
           {"format", "NAME", "csv or jsonl [csv, or as --output ends]"},
           {"output", "FILE", "[standard output]"},
           threads_option,
           force_option,
           quiet_option},
          run_export};
}

}  // namespace isoflop::cli
