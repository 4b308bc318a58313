#include "base/text.hpp"
#include "commands/output.hpp"
#include "commands/shared_options.hpp"
#include "cube/export.hpp"
#include "cube/reader.hpp"

namespace isoflop {
namespace {

std::vector<const DataVariable*> variables_of(const Schema& schema, const Slice& slice,
                                              const Invocation& invocation) {
  std::vector<const DataVariable*> variables;
  for (const std::string& name : invocation.request.list("variables"))
    variables.push_back(blame(option("variables"), [&] { return &variable_named(schema, name); }));
  if (!variables.empty()) return variables;

  const Coordinate* draws = schema.coordinate("draw");
  const Coordinate* quantiles = schema.coordinate("quantile");
  const Coordinate* left_out = nullptr;
  if (draws != nullptr && quantiles != nullptr && draws->dimension != Coordinate::scalar &&
      quantiles->dimension != Coordinate::scalar)
    left_out = slice.count("draw") < draws->size() ? quantiles : draws;
  for (const DataVariable& variable : schema.variables) {
    if (left_out == nullptr || !applies_to(*left_out, variable)) variables.push_back(&variable);
  }
  if (variables.size() < schema.variables.size())
    invocation.note(
        say("the {}s have other rows, and are left out; name them in <variables>", left_out->name));
  if (variables.empty()) reject("<variables>: name the variables to write");
  return variables;
}

Report run_export(const Invocation& invocation) {
  const Request& request = invocation.request;
  const std::filesystem::path input = invocation.file();
  Output output(request.text("output").value_or("-"), invocation, {&input, 1});
  const TableFormat format = table_format(request);
  const CubeReader cube(invocation.file());
  const Slice slice = slice_of(cube, invocation);
  export_table(cube, slice, variables_of(cube.schema(), slice, invocation), format, threads_of(request),
               [&](std::string_view text) { output.write(text); });
  output.commit();
  return {};
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a cube, or a slice of it, as tidy CSV or JSON Lines",
          "study.h5 --at max_epochs=4 > study.csv",
          Command::Files::one,
          "CUBE",
          Options{at_option, {"variables", "NAMES", "The variables to write [all]"}, threads_option} +
              table_output_options(),
          run_export};
}

}  // namespace isoflop
