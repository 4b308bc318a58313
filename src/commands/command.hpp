#pragma once

// What isoflop does, from options to a report. A front end parses, calls and prints.

#include <functional>

#include "base/json.hpp"
#include "explore/site.hpp"
#include "isoflop/solve.hpp"
#include "model/request.hpp"
#include "report/document.hpp"
#include "solver/team.hpp"
#include "table/sheet.hpp"

namespace isoflop {

struct Serving {
  std::uint16_t port;  ///< Any that is free if 0.
  bool opens_browser;
};

struct Invocation {
  Request request;
  std::vector<std::string> files;  ///< The positional arguments.
  std::optional<Sheet> sheet;      ///< A table in memory, in their place.
  std::string command_line;        ///< As the caller would type it again.
  Team* team = nullptr;
  bool keeps_results = false;  ///< A sweep with no output goes to memory.

  /// Takes a remark that the user should see whatever else is shown.
  std::function<void(const std::string&)> note;
  /// Takes what goes to the output "-".
  std::function<void(std::string_view)> write;
  /// Serves a site until it is stopped. Null if the front end only takes pages.
  std::function<void(const explore::Site&, const Serving&)> serve;

  [[nodiscard]] std::string file() const { return files.empty() ? "" : files.front(); }
};

struct Report {
  Json json;  ///< Null if the command has only written its output.
  /// The same in words, made only if it is asked for. Null if there is nothing to say.
  std::function<Document()> document{};
  /// If the report shows something to be wrong, what that is.
  std::string failure{};

  std::optional<SweepResults> results{};  ///< Of a sweep to memory.
  std::optional<Law> law{};               ///< Of a fit, and how to write its law file.
  std::function<void(const std::filesystem::path&, bool force)> save_law{};
};

inline Report report_of(Json json, Document document) {
  return {std::move(json), [document = std::move(document)] { return document; }};
}

struct Command {
  enum class Files : std::uint8_t { none, study, study_or_cube, one, several };

  std::string name;
  std::string description;
  std::string example;  ///< Its arguments in a shell.
  Files files;
  std::string file_name;  ///< What the help calls them.
  Options options;
  Report (*run)(const Invocation&);
  Options study_keys{};  ///< What it takes from a study file.
};

const std::vector<Command>& commands();
/// Null if there is none.
const Command* command_named(std::string_view name);

/// By the file's content, whatever its name.
bool names_a_cube(const Invocation& invocation);

/// Adds any study file to the invocation's request first.
Report run(const Command& command, Invocation& invocation);

Command plan_command();
Command predict_command();
Command sweep_command();
Command verify_command();
Command fit_command();
Command shape_command();
Command suggest_command();
Command show_command();
Command export_command();
Command plot_command();
Command explore_command();
Command laws_command();
Command devices_command();

}  // namespace isoflop
