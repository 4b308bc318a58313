#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/call.hpp"
#include "base/text.hpp"
#include "cli/launch/launch.hpp"
#include "cli/serve/serve.hpp"
#include "cli/terminal.hpp"
#include "commands/command.hpp"
#include "version.hpp"

namespace isoflop::cli {
namespace {

/// The command as it would be pasted back into a shell.
std::string command_line(const std::vector<std::string>& arguments) {
  std::string line = "isoflop";
  for (const std::string& argument : std::span(arguments).subspan(1)) line += " " + shell_word(argument);
  return line;
}

void declare(CLI::App& app, const Command& command, Invocation& invocation) {
  app.footer("Example:\n  isoflop " + command.name + " " + command.example);
  if (!command.file_name.empty()) app.add_option(command.file_name, invocation.files)->type_name("");
  for (const Option& option : command.options) {
    const std::string name(option.name);
    const std::string flags = (name == "output" ? "-o,--" : "--") + name;
    const auto store = [&invocation, name, option](const std::vector<std::string>& values) {
      if (values.size() > 1 && option.several != Option::Several::repeated)
        reject("--{} is given {} times; give it once, with commas between values if it takes several", name,
               values.size());
      if (values.front().starts_with("--")) reject("--{} needs a value before {}", name, values.front());
      invocation.request.set(name, join(values, "\n"));
      return true;
    };
    CLI::Option* declared = option.is_switch()
                                ? app.add_flag_function(
                                      flags,
                                      [&invocation, name](std::int64_t count) {
                                        invocation.request.set(name, count > 0 ? "true" : "false");
                                      },
                                      spelled(option.help))
                                : app.add_option(flags, CLI::callback_t(store), spelled(option.help))
                                      ->type_name(std::string(option.value))
                                      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    // A value in brackets may be left out.
    if (option.value.starts_with('[')) declared->expected(0, 1);
    declared->group(std::string(option.group));
  }
}

[[noreturn]] void reject_stray(const std::string& stray, const Command& command) {
  if (!stray.starts_with('-'))
    reject("{} is not expected here; join an option's values with commas and no spaces", in_quotes(stray));
  std::vector<std::string> flags;
  for (const Option& option : command.options) flags.push_back(formatted("--{}", option.name));
  const std::string flag = stray.substr(0, stray.find('='));
  reject("{} is not an option of {}; {}", in_quotes(flag), command.name, suggest(flag, flags));
}

void run_and_print(const Command& command, Invocation& invocation) {
  // First of all, so that any error from here on ends every rank.
  if (command.name == "sweep") invocation.team = launch::join_team();
  const bool speaks = invocation.team == nullptr || invocation.team->everywhere.rank == 0;
  const Request& request = invocation.request;
  Terminal terminal;
  invocation.write = [&](std::string_view bytes) { terminal.write(bytes); };
  invocation.note = [&](const std::string& note) {
    if (speaks) terminal.note(note);
  };
  invocation.serve = [&](const explore::Site& site, const Serving& serving) {
    serve(site, serving, [&](const std::string& address) {
      terminal.write(address + "\n");
      terminal.flush();
      if (!request.is_on("quiet")) terminal.show_progress("Serving; Ctrl-C stops it");
    });
  };
  Watch watch([&](const std::string& progress) {
    if (speaks && !request.is_on("quiet")) terminal.show_progress(progress);
    return true;
  });
  const Call call{.watch = &watch};
  const CallScope scope(call);

  const Report report = isoflop::run(command, invocation);
  if (speaks && request.is_on("json") && !report.json.is_null()) {
    terminal.write(json_text(report.json, 2) + "\n");
  } else if (speaks && report.document && (!request.is_on("quiet") || request.is_on("dry-run"))) {
    terminal.write(report.document().text());
  }
  if (!report.failure.empty()) throw std::runtime_error(report.failure);
}

}  // namespace

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Plan language-model training with scaling laws.", "isoflop");
  app.set_version_flag("--version", std::string("isoflop ") + version);
  app.allow_extras();
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  app.footer(
      "Numbers: 1e25, 4T, 70B, 400M, inf. Axes: numbers and low:high:count[:lin] ranges, joined by commas.");

  const std::vector<Command>& all = commands();
  Invocation invocation;
  invocation.command_line = command_line(arguments);
  std::vector<std::string> names;
  for (const Command& command : all) {
    names.push_back(command.name);
    CLI::App* subcommand = app.add_subcommand(command.name, command.description);
    if (std::ranges::find(arguments, command.name) != arguments.end())
      declare(*subcommand, command, invocation);
  }

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    reject("{}; see --help", error.what());
  }

  if (const auto stray = app.remaining(); !stray.empty())
    reject("{} is not a command; {}", in_quotes(stray.front()), suggest(stray.front(), names));
  for (const Command& command : all) {
    const CLI::App* subcommand = app.get_subcommand(command.name);
    if (!subcommand->parsed()) continue;
    if (const auto stray = subcommand->remaining(); !stray.empty()) reject_stray(stray.front(), command);
    if (invocation.files.size() > 1 && command.files != Command::Files::several)
      reject_stray(invocation.files[1], command);
    if (command.files >= Command::Files::one && invocation.file().empty())
      reject("name a file, as in: isoflop {} {}", command.name, command.example);
    const bool writes = invocation.request.has("output") || invocation.request.has("plot");
    if (const auto sign = launch::sign_of_other_ranks(); sign && writes && command.name != "sweep") {
      reject(
          "this was started as several ranks ({}), which would all write one file; only 'sweep' shares its "
          "work, so start one",
          *sign);
    }
    run_and_print(command, invocation);
    return 0;
  }
  static_cast<void>(std::fputs(app.help().c_str(), stderr));
  return 2;
}

}  // namespace isoflop::cli
