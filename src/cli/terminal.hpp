#pragma once

#include <string>

namespace isoflop::cli {

/// Standard output and standard error, and a line of progress that rewrites itself if that is a terminal.
class Terminal {
 public:
  Terminal();
  ~Terminal() { clear_progress(); }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void write(std::string_view bytes);
  void flush();
  void note(const std::string& text);
  void show_progress(const std::string& line);

 private:
  void clear_progress() { show_progress(""); }

  bool is_interactive_;
  bool showing_progress_ = false;
};

}  // namespace isoflop::cli
