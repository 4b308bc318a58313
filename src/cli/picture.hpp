#pragma once

#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "plot/chart.hpp"

namespace isoflop::cli {

/// A picture on its way to a file, or with no name to the terminal. Its name is checked before any work.
class Picture {
 public:
  Picture(std::string_view flag, std::string path, bool force, const std::string& input)
      : path_(std::move(path)), force_(force) {
    if (path_.empty()) return;
    blame(flag, [&] { plot::check_picture_name(path_); });
    check_output(path_, force, input);
  }

  void draw(const plot::Figure& figure) { bytes_ = plot::render(figure, path_); }

  void deliver() const {
    if (path_.empty()) {
      fmt::print("{}", bytes_);
      return;
    }
    PendingFile file(path_, force_);
    file.write(bytes_);
    file.commit();
  }

 private:
  std::string path_;
  bool force_;
  std::string bytes_;
};

}  // namespace isoflop::cli
