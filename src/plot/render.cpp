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
    return read_text(fmt::format("/proc/self/fd/{}", descriptor()), std::uintmax_t{1} << 30);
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
    throw std::runtime_error(
        fmt::format("cannot run gnuplot ({}); install it, as in 'apt install gnuplot-nox'",
                    std::generic_category().message(error)));

  int status = 0;
  if (waitpid(child, &status, 0) < 0 || status != 0) {
    const std::string complaints = streams[2].text();
    throw std::runtime_error(fmt::format("gnuplot failed ({}); version 5.2 or later with cairo is needed",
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

std::string terminal_for(const std::string& extension, const Canvas& canvas, int panels) {
  if (canvas.text)
    return fmt::format("dumb nofeed size {},{} {}", canvas.columns, canvas.rows,
                       canvas.colour ? "ansi256" : "mono");
  const int width = 300 + (600 * panels);
  if (extension == ".svg")
    return fmt::format("svg size {},620 dynamic font 'sans,14' background 'white'", width);
  if (extension == ".pdf") return fmt::format("pdfcairo size {:f},6.2 font 'sans,16'", width / 100.0);
  return fmt::format("pngcairo size {},930 font 'sans,11' fontscale 1.5 linewidth 1.3 pointscale 1.5",
                     width * 3 / 2);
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
  const Canvas canvas = path.empty() ? terminal_canvas() : Canvas{};
  const auto panels = static_cast<int>(figure.size());
  const bool side_by_side = panels > 1 && !canvas.text;

  Script script;
  script("set encoding utf8");
  if (extension != ".gp") script("set terminal {}", terminal_for(extension, canvas, panels));
  script("set termoption noenhanced\nset tics out nomirror");
  if (side_by_side) script("set multiplot layout 1,{}", panels);
  for (const Chart& chart : figure) {
    script("set title {}", literal(chart.title + (chart.subtitle.empty() ? "" : "\n" + chart.subtitle)));
    if (chart.map) {
      draw_map(chart, *chart.map, canvas, script);
    } else {
      draw_curves(chart, canvas, script);
    }
  }
  if (side_by_side) script("unset multiplot");
  if (extension == ".gp") return script.text();
  const std::string picture = run_gnuplot(script.text());
  return canvas.text ? without_padding(picture) : picture;
}

}  // namespace isoflop::plot
