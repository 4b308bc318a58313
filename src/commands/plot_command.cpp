#include "commands/picture.hpp"
#include "commands/shared_options.hpp"
#include "cube/reader.hpp"
#include "plot/cube_figure.hpp"

namespace isoflop {
namespace {

Report run_plot(const Invocation& invocation) {
  const Request& request = invocation.request;
  const auto text = [&](const char* name) { return request.text(name).value_or(""); };
  const std::filesystem::path input = invocation.file();
  Picture picture(option("output"), request.text("output").value_or("-"), invocation, {&input, 1});
  plot::Choices choices{request.has("kind") ? request.choice("kind", {"map", "curves", "profiles"}) : "",
                        text("variable"), text("x"), text("y"), text("by")};
  const CubeReader cube(invocation.file());
  if (const auto marks = request.text("mark")) {
    for (const std::string_view mark : split(*marks, '\n')) {
      const std::vector<std::string_view> labels = split(mark, ',');
      choices.marks.emplace_back(cube.schema(), std::vector<std::string>(labels.begin(), labels.end()),
                                 option("mark"));
      std::ranges::for_each(choices.marks.back().notes(), invocation.note);
    }
  }
  picture.draw(plot::cube_figure(cube, slice_of(cube, invocation), choices));
  picture.deliver();
  return {};
}

}  // namespace

Command plot_command() {
  return {"plot",
          "Draw a map, curves or IsoFLOP profiles of a cube",
          "study.h5 --variable best_loss --at max_epochs=4 -o loss.png",
          Command::Files::one,
          "CUBE",
          {{"output", "FILE", "A .png, .svg or .pdf, or a .gp for the gnuplot script [the terminal]"},
           {"variable", "NAME", "[the landscape if there is one, or else best_params]"},
           {"kind", "NAME", "map, curves or profiles [to suit the cube's shape]"},
           {"x", "AXIS", "The horizontal axis"},
           {"y", "AXIS", "A map's vertical axis"},
           {"by", "AXIS", "Draw a curve for each of its labels, up to eight"},
           at_option,
           title_option,
           {"mark", "AXIS=LABEL,...", "Point out a scenario, with its value. May be repeated", "Options",
            Option::Several::repeated},
           force_option,
           quiet_option},
          run_plot};
}

}  // namespace isoflop
