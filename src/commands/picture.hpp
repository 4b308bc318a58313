#pragma once

#include "base/text.hpp"
#include "commands/output.hpp"
#include "plot/chart.hpp"

namespace isoflop {

inline constexpr Option title_option{"title", "TEXT", "The picture's title [what it shows]"};

/// A picture on its way to a file, or for "-" to the terminal.
class Picture {
 public:
  Picture(Mention flag, const std::string& path, const Invocation& invocation,
          std::span<const std::filesystem::path> inputs)
      : output_(path, invocation, inputs), title_(invocation.request.text("title")) {
    if (!output_.is_standard()) blame(flag, [&] { plot::check_picture_name(path); });
  }

  [[nodiscard]] const Output& output() const { return output_; }
  void draw(plot::Figure figure) {
    if (title_) figure.title = *title_;
    bytes_ = plot::render(figure, output_.is_standard() ? "" : output_.path());
  }
  void deliver() { output_.write_all(bytes_); }

 private:
  Output output_;
  std::optional<std::string> title_;
  std::string bytes_;
};

}  // namespace isoflop
