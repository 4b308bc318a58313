#include "cli/terminal.hpp"

#include <unistd.h>

#include <cstdio>
#include <stdexcept>

namespace isoflop::cli {
namespace {

/// What cannot be written there is no reason to fail.
void to_standard_error(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

Terminal::Terminal() : is_interactive_(isatty(STDERR_FILENO) == 1) {}

void Terminal::write(std::string_view bytes) {
  clear_progress();
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
    throw std::runtime_error("cannot write to standard output");
}

void Terminal::flush() {
  clear_progress();
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
}

void Terminal::note(const std::string& text) {
  clear_progress();
  to_standard_error("isoflop: note: " + text + "\n");
}

void Terminal::show_progress(const std::string& line) {
  if (!is_interactive_ || (line.empty() && !showing_progress_)) return;
  showing_progress_ = !line.empty();
  to_standard_error("\r" + line + "\x1b[K");
}

}  // namespace isoflop::cli
