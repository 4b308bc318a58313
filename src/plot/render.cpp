#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <system_error>

#include "base/text.hpp"
#include "plot/script.hpp"

namespace isoflop::plot {
namespace {

/// A file with no name, which is gone once it is closed.
class Scratch {
 public:
  explicit Scratch(const std::string& text = "") {
    if (!file_ || std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write a temporary file for gnuplot");
    }
  }
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }
  [[nodiscard]] std::string text() const {
    return read_text(formatted("/proc/self/fd/{}", descriptor()), std::uintmax_t{1} << 30);
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(),
                                                        [](std::FILE* file) { return std::fclose(file); }};
};

/// With no shell, and no file name in the script.
std::string run_gnuplot(const std::string& script) {
  const std::array<Scratch, 3> streams{Scratch(script), Scratch(), Scratch()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream].descriptor(), stream);
  std::array<std::string, 2> words{"gnuplot", "--default-settings"};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::runtime_error(formatted("cannot run gnuplot ({}); install it, as in 'apt install gnuplot-nox'",
                                       std::generic_category().message(error)));

  int status = 0;
  if (waitpid(child, &status, 0) < 0 || status != 0) {
    const std::string complaints = streams[2].text();
    throw std::runtime_error(formatted("gnuplot failed ({}); version 5.2.6 or later with cairo is needed",
                                       split(trim(complaints), '\n').back()));
  }
  return streams[1].text();
}

Canvas terminal_canvas() {
  winsize size{};
  const bool on_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  const char* no_colour = std::getenv("NO_COLOR");
  return {true, on_terminal && (no_colour == nullptr || *no_colour == '\0'),
          on_terminal ? std::clamp<int>(size.ws_col - 1, 60, 160) : 100,
          on_terminal ? std::clamp<int>(size.ws_row - 2, 22, 45) : 32};
}

std::string without_padding(const std::string& text) {
  std::istringstream lines(text);
  std::string kept;
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty() || !kept.empty()) kept += line + '\n';
  }
  return kept;
}

/// Pictures have the shape of a slide.
std::string terminal_for(const std::string& extension, const Canvas& canvas) {
  if (canvas.text)
    return formatted("dumb nofeed size {},{} {}", canvas.columns, canvas.rows,
                     canvas.colour ? "ansi256" : "mono");
  const std::string font = formatted("font 'sans,{}'", canvas.points);
  if (extension == ".svg") return formatted("svg size 1280,720 dynamic {} background 'white'", font);
  if (extension == ".pdf") return formatted("pdfcairo size 12.8,7.2 {} fontscale 0.7 linewidth 1.4", font);
  return formatted("pngcairo size 1920,1080 {} fontscale 1.5 linewidth 1.5 pointscale 1.9", font);
}

/// The two share one colour bar.
void place_panel(bool is_first, Script& script) {
  const double left = is_first ? 0.085 : 0.53;
  script("set lmargin at screen {}\nset rmargin at screen {}\n{} colorbox", left, left + 0.34,
         is_first ? "unset" : "set");
}

/// A title in large type, with any subtitle between it and the chart.
void set_titles(const std::string& title, const Chart& chart, const Canvas& canvas, double scale,
                Script& script) {
  if (canvas.text) {
    script("set title {}", literal(title + (chart.subtitle.empty() ? "" : "\n" + chart.subtitle)));
    return;
  }
  const double top_axis = chart.top ? 3.3 : 0;
  const auto subtitle_lines =
      static_cast<double>(chart.subtitle.empty() ? 0 : split(chart.subtitle, '\n').size());
  // About this many letters of the usual type fit above a chart.
  const double fitting = std::min(scale, 85.0 / static_cast<double>(title.size()));
  script("set tmargin {}", 3 + top_axis + subtitle_lines + (scale > 1.2 ? 0.6 : 1.6));
  script("set label {} at graph 0,1 left offset 0,{} font '{}'", literal(title),
         1.5 + top_axis + subtitle_lines, canvas.font(fitting, true));
  script("set label {} at graph 0,1 left offset 0,{} tc rgb '#555555'", literal(chart.subtitle),
         top_axis + subtitle_lines);
}

}  // namespace

void check_picture_name(const std::filesystem::path& path) {
  constexpr std::array extensions{".png", ".svg", ".pdf", ".gp"};
  if (std::ranges::find(extensions, lowercase(path.extension().string())) == extensions.end()) {
    reject("{} is not a picture's name; end it in .png, .svg or .pdf, or in .gp for the gnuplot script",
           in_quotes(path.string()));
  }
}

std::string render(const Figure& figure, const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  // SVG counts type in pixels.
  const Canvas canvas =
      path.empty() ? terminal_canvas() : Canvas{.points = extension == ".svg" ? 16.0 : 14.0};
  const bool alone = figure.charts.size() == 1;
  const bool side_by_side = !alone && !canvas.text;

  Script script;
  script("set encoding utf8");
  if (extension != ".gp") script("set terminal {}", terminal_for(extension, canvas));
  if (extension == ".svg") script("set pointsize 0.7");
  script("set termoption noenhanced\nset tics out nomirror");
  if (side_by_side) {
    script("set multiplot layout 1,{}", figure.charts.size());
    script("set label {} at screen 0.5,0.96 center font '{}'", literal(figure.title),
           canvas.font(std::min(1.4, 95.0 / static_cast<double>(figure.title.size())), true));
  }
  for (const Chart& chart : figure.charts) {
    const bool is_first_in_text = canvas.text && &chart == figure.charts.data();
    std::string title = alone && !figure.title.empty() ? figure.title : chart.title;
    if (!alone && is_first_in_text) title.insert(0, figure.title + "\n");
    if (side_by_side) place_panel(&chart == figure.charts.data(), script);
    set_titles(title, chart, canvas, alone ? 1.4 : 1, script);
    chart.map ? draw_map(chart, canvas, script) : draw_curves(chart, canvas, script);
  }
  if (side_by_side) script("unset multiplot");
  if (extension == ".gp") return script.text();
  const std::string picture = run_gnuplot(script.text());
  return canvas.text ? without_padding(picture) : picture;
}

}  // namespace isoflop::plot
