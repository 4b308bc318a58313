#include "commands/command.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "commands/shared_options.hpp"
#include "cube/hdf5.hpp"
#include "model/study_file.hpp"

namespace isoflop {

const std::vector<Command>& commands() {
  static const std::vector<Command> all{
      plan_command(),   predict_command(), explore_command(), sweep_command(), show_command(),
      export_command(), plot_command(),    verify_command(),  fit_command(),   suggest_command(),
      shape_command(),  laws_command(),    devices_command()};
  return all;
}

const Command* command_named(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &Command::name);
  return found == commands().end() ? nullptr : &*found;
}

bool names_a_cube(const Invocation& invocation) { return hdf5::is_hdf5(invocation.file()); }

Report run(const Command& command, Invocation& invocation) {
  Request& request = invocation.request;
  Call call = current_call();
  const CallScope scope(call);
  const bool has_study_file = !invocation.files.empty() &&
                              (command.files == Command::Files::study ||
                               (command.files == Command::Files::study_or_cube && !names_a_cube(invocation)));
  if (has_study_file) {
    if (try_parse_number(invocation.file()))
      reject("{} is not expected here; join an option's values with commas and no spaces",
             in_quotes(invocation.file()));
    // One file serves every command, and `sweep` takes all of its keys.
    add_study_file(invocation.file(), command_named("sweep")->study_keys, command.study_keys, request, call);
  }
  const auto work = [&] {
    call.threads = threads_of(request);
    return command.run(invocation);
  };
  return has_study_file ? blame_study_file(invocation.file(), work) : work();
}

}  // namespace isoflop
