#include <algorithm>

#include "base/text.hpp"
#include "commands/output.hpp"
#include "commands/shared_options.hpp"
#include "cube/memory_cube.hpp"
#include "cube/reader.hpp"
#include "explore/live.hpp"
#include "explore/page.hpp"
#include "explore/stored.hpp"

namespace isoflop {
namespace {

std::string page_of_study(const Invocation& invocation, Study study) {
  explore::require_room_in_page(Layout(study).total_bytes(), "give the axes fewer values");
  const MemoryCube cube(std::move(study), {});
  return explore::page_of(cube, slice_of(cube, invocation), "");
}

Report written(const Invocation& invocation, const std::optional<CubeReader>& cube) {
  const std::string path = invocation.request.text("output").value_or("-");
  const std::string extension = lowercase(std::filesystem::path(path).extension().string());
  if (path != "-" && extension != ".html" && extension != ".htm")
    reject("<output>: {} is not a page's name; end it in .html", in_quotes(path));
  const Study study = cube ? cube->study() : study_of(invocation);
  Output output(path, invocation, inputs_of(invocation, study));
  // Whoever is sent the page has no use for the cube's folder.
  output.write_all(cube ? explore::page_of(*cube, slice_of(*cube, invocation), cube->path().filename())
                        : page_of_study(invocation, study));
  return {};
}

Report run_explore(const Invocation& invocation) {
  explore::require_explorer();
  const Request& request = invocation.request;
  const bool writes = request.has("output") || !invocation.serve;
  std::optional<CubeReader> cube;
  if (names_a_cube(invocation)) cube.emplace(invocation.file());
  for (const char* name : {"port", "no-open"}) {
    if (writes && request.has(name))
      reject("{} is for a page that is served, and this one is written; leave it out", option(name));
  }
  for (const auto& [name, text] : request.settings(scenario_options() + cube_options())) {
    if (cube)
      reject("{} cannot change a cube's stored values; choose a slice with <at>, or leave out the cube",
             option(name));
    require_effect(request, name, writes || find_option(cube_options(), name) == nullptr, "<output>");
  }
  require_effect(request, "at", cube || writes, "a cube");
  if (writes) return written(invocation, cube);

  const Serving serving{static_cast<std::uint16_t>(request.whole("port", 0, 65535).value_or(0)),
                        !request.is_on("no-open")};
  invocation.serve(
      cube ? explore::site_of(*cube, slice_of(*cube, invocation), invocation.file(), invocation.note)
           : explore::live_site(request),
      serving);
  return {};
}

}  // namespace

Command explore_command() {
  const Options study = scenario_options() + cube_options();
  return {"explore",
          "Move sliders and watch the plan change, or browse a cube, in a web page",
          "--compute 1e25 --unique-tokens 4T --max-epochs 4",
          Command::Files::study_or_cube,
          "STUDY.toml|CUBE",
          study + Options{{"port", "N", "The port to listen on, on loopback only; 0 for any [0]"},
                          {"no-open", "", "Only print the address, and open no browser"},
                          {"output", "FILE",
                           "Write one self-contained .html page of stored values, and serve nothing"},
                          at_option,
                          threads_option,
                          force_option,
                          quiet_option},
          run_explore,
          study};
}

}  // namespace isoflop
