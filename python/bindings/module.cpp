// isoflop._core. Its stub, _core.pyi, says what each function is for.

#include <hdf5.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "base/call.hpp"
#include "base/text.hpp"
#include "calling.hpp"
#include "commands/answer_table.hpp"
#include "commands/shared_options.hpp"
#include "model/study_json.hpp"
#include "plan/elementwise.hpp"
#include "report/result_table.hpp"
#include "values.hpp"
#include "version.hpp"

namespace isoflop::python {
namespace {

/// Messages name keywords for as long as one of these lasts.
struct InPython {
  Call call{.spelling = Spelling::keywords};
  CallScope scope{call};
};

const Options& options_of(const std::string& function) {
  if (function == "solve") return solve_options();
  if (function == "loss") return loss_options();
  const Command* command = command_named(function);
  if (command == nullptr) reject("{} is not a function", in_quotes(function));
  return command->options;
}

std::vector<std::tuple<std::string, std::string, bool>> keywords_of(const std::string& function) {
  const InPython spelling;
  std::vector<std::tuple<std::string, std::string, bool>> keywords;
  for (const Option& one : without(options_of(function), {"json", "port", "no-open"}))
    keywords.emplace_back(spelled(option(one.name)), spelled(one.help),
                          one.several == Option::Several::an_axis);
  return keywords;
}

std::pair<Report, nb::object> run_command(const std::string& name, const nb::dict& keywords,
                                          const nb::list& files, const std::optional<nb::list>& table,
                                          nb::handle line) {
  const InPython spelling;
  Invocation invocation;
  invocation.request = request_of(keywords, options_of(name), name);
  for (const nb::handle file : files) invocation.files.push_back(text_of(file));
  if (table) invocation.sheet = sheet_of(*table);
  invocation.command_line = text_of(line);
  invocation.keeps_results = true;
  std::string written;
  invocation.write = [&](std::string_view bytes) { written += bytes; };
  Report report;
  call(invocation.request, [&](const Note& note) {
    invocation.note = note;
    report = run(*command_named(name), invocation);
  });
  return {std::move(report), to_python(written)};
}

nb::list match_header(const nb::list& headings) {
  const InPython spelling;
  Header header;
  for (const nb::handle heading : headings) header.push_back(text_of(heading));
  std::vector<const Option*> named;
  call({}, [&](const Note& note) { named = match_columns(header, RowKind::scenario, note); });
  nb::list keywords;
  for (const Option* one : named)
    keywords.append(one != nullptr ? to_python(spelled(option(one->name))) : nb::none());
  return keywords;
}

nb::tuple solve_columns(const nb::dict& keywords, const nb::list& columns, std::size_t rows) {
  const InPython spelling;
  Request request = request_of(keywords, solve_options(), "solve");
  const OptionTable table = table_of(columns, rows, solve_options(), "solve", request);
  RowResults results;
  call(request, [&](const Note& note) {
    results = solve_table(table, request, backend_of(request));
    std::ranges::for_each(results.notes, note);
  });
  nb::dict variables;
  for (const auto& [name, array] : results.variables) variables[to_python(name)] = to_python(array);
  return nb::make_tuple(variables, results.quantiles);
}

nb::object loss_of_columns(const nb::dict& keywords, const nb::list& columns, std::size_t rows) {
  const InPython spelling;
  Request request = request_of(keywords, loss_options(), "loss");
  const OptionTable table = table_of(columns, rows, loss_options(), "loss", request);
  Array losses;
  call(request, [&](const Note& /*note*/) { losses = loss_of_table(table, request); });
  return to_python(losses);
}

std::string column_name(const std::string& variable, std::optional<double> quantile,
                        const std::vector<std::string>& taken) {
  return name_of_result(quantile ? name_at_quantile(variable, *quantile) : variable,
                        {taken.begin(), taken.end()});
}

void bind_law(nb::module_& module) {
  nb::class_<Law>(module, "Law", "A fitted law, with its draws. Any function takes it as `law`.")
      .def(
          "to_dict",
          [](const Law& law) { return from_json(parse_json(law_to_json(law, 0)), NotFinite::none); },
          "Its constants and fitted ranges.")
      .def("__repr__",
           [](const Law& law) {
             return to_python(formatted("<isoflop.Law {}, with {} draws>", law.source, law.draws.size()));
           })
      .def("__getstate__", [](const Law& law) { return law_to_json(law, law.draws.size()); })
      .def("__setstate__",
           [](Law& law, const std::string& text) { new (&law) Law(law_from_json_text(text)); });
}

void bind_report(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def("values",
           [](const Report& report, bool as_json) {
             return from_json(report.json, as_json ? NotFinite::none : NotFinite::kept);
           })
      .def("text",
           [](const Report& report) {
             const InPython spelling;
             return to_python(report.document ? report.document().text() : "");
           })
      .def("dataset",
           [](const Report& report) {
             return report.results ? to_python(*report.results) : nb::object(nb::none());
           })
      .def("law", [](const Report& report) { return report.law; })
      .def("save_law", [](const Report& report, nb::handle path, bool force) {
        const InPython spelling;
        call({}, [&, file = text_of(path)](const Note& /*note*/) { report.save_law(file, force); });
      });
}

}  // namespace
}  // namespace isoflop::python

NB_MODULE(_core, module) {          // NOLINT(performance-unnecessary-value-param)
  using namespace isoflop::python;  // NOLINT(google-build-using-namespace)
  // After a failed close, HDF5 1.10 crashes in its own exit handler.
  H5dont_atexit();
  nb::set_leak_warnings(false);
  module.attr("version") = isoflop::version;
  stop_calls_at_exit();
  translate_exceptions(module);
  bind_law(module);
  bind_report(module);
  module.def("keywords_of", keywords_of);
  module.def("run", run_command, nb::arg("name"), nb::arg("keywords"), nb::arg("files"),
             nb::arg("table").none(), nb::arg("line"));
  module.def("match_header", match_header);
  module.def("solve", solve_columns);
  module.def("loss", loss_of_columns);
  module.def("column_name", column_name, nb::arg("variable"), nb::arg("quantile").none(), nb::arg("taken"));
}
