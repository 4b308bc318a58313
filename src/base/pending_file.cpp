#include "base/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>

#include "base/random.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

namespace fs = std::filesystem;

std::array<std::atomic<const char*>, 16> pending_paths;

void swap_pending(const char* from, const char* to) {
  for (auto& slot : pending_paths) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

[[noreturn]] void cannot_write(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + in_quotes(path.string()));
}

[[noreturn]] void reject_existing(const fs::path& path) {
  reject("{} already exists; add <force=true> to replace it, or choose another name",
         in_quotes(path.string()));
}

}  // namespace

fs::path written_path(const fs::path& path) {
  std::error_code error;
  fs::path target = path.empty() ? path : fs::weakly_canonical(fs::absolute(path), error);
  constexpr int most_links = 40;
  for (int link = 0; link < most_links && !error && fs::is_symlink(target); ++link)
    target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target), error);
  if (error || !target.has_filename())
    reject("the output {} is not a usable file name", in_quotes(path.string()));
  return target;
}

std::uintmax_t check_output(const fs::path& path, bool force, std::span<const fs::path> inputs) {
  const fs::path target = written_path(path);
  if (fs::exists(target)) {
    if (!fs::is_regular_file(target))
      reject("the output {} is not a regular file; name a file to write", in_quotes(path.string()));
    std::error_code no_input;
    if (std::ranges::any_of(inputs,
                            [&](const fs::path& input) { return fs::equivalent(target, input, no_input); }))
      reject("the output {} is the input; name another file", in_quotes(path.string()));
    if (!force) reject_existing(path);
  }
  const fs::path folder = target.parent_path();
  if (!fs::is_directory(folder))
    reject("there is no folder {} for the output; create it first", in_quotes(folder.string()));
  if (access(folder.c_str(), W_OK) != 0)
    reject("cannot write in {}; choose another folder", in_quotes(folder.string()));
  return fs::space(folder).available;
}

PendingFile::PendingFile(const fs::path& destination, bool force)
    : destination_(written_path(destination)), force_(force) {
  check_output(destination, force);
  temporary_ =
      destination_.parent_path() /
      formatted(
          "isoflop-{:08x}{:x}.partial",
          scramble(static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count())) >>
              32,
          getpid());
  swap_pending(nullptr, temporary_.c_str());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    swap_pending(temporary_.c_str(), nullptr);
    cannot_write(destination_);
  }
}

PendingFile::~PendingFile() {
  close(descriptor_);
  unlink(temporary_.c_str());
  swap_pending(temporary_.c_str(), nullptr);
}

void PendingFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) cannot_write(destination_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void PendingFile::start_writeback() const {
  // Only a hint: fsync reports any failure.
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void PendingFile::commit() {
  struct stat replaced{};
  if (stat(destination_.c_str(), &replaced) == 0) {
    if (!force_) reject_existing(destination_);
    fchmod(descriptor_, replaced.st_mode & ACCESSPERMS);
  }
  if (fsync(descriptor_) != 0) cannot_write(destination_);
  // Network file systems lack RENAME_NOREPLACE, and have only the check above.
  if (renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, destination_.c_str(),
                force_ ? 0 : RENAME_NOREPLACE) != 0) {
    if (errno == EEXIST) reject_existing(destination_);
    if (errno != EINVAL || std::rename(temporary_.c_str(), destination_.c_str()) != 0)
      cannot_write(destination_);
  }
  const int folder = open(destination_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void remove_pending_files() noexcept {
  for (const auto& slot : pending_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace isoflop
