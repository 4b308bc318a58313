#include "cli/serve/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include "base/formatted.hpp"

namespace isoflop::cli {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0';
}

}  // namespace

Browser::Browser(const std::string& address) {
  if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) return;
  std::error_code no_folder;
  std::string name = std::filesystem::temp_directory_path(no_folder) / "isoflop-XXXXXX.html";
  const int descriptor = mkstemps(name.data(), 5);
  if (descriptor < 0) return;
  file_ = name;
  const std::string page =
      formatted(R"(<!doctype html><meta http-equiv="refresh" content="0;url={}">)", address);
  const bool is_written = write(descriptor, page.data(), page.size()) == static_cast<ssize_t>(page.size());
  close(descriptor);
  if (!is_written) return;

  // The address has been printed, so a browser that fails to start is no error.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream)
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a session of its own, Ctrl-C here does not close it.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  std::string program = is_set("BROWSER") ? std::getenv("BROWSER") : "xdg-open";
  const std::array<char*, 3> arguments{program.data(), name.data(), nullptr};
  posix_spawnp(nullptr, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
}

Browser::~Browser() {
  if (!file_.empty()) unlink(file_.c_str());
}

}  // namespace isoflop::cli
