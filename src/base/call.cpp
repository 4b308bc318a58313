#include "base/call.hpp"

#include <utility>

#include "base/formatted.hpp"
#include "base/numbers.hpp"

namespace isoflop {
namespace {

thread_local const Call* call_of_thread = nullptr;

}  // namespace

const Call& current_call() {
  static const Call plain;
  return call_of_thread != nullptr ? *call_of_thread : plain;
}

CallScope::CallScope(const Call& call) : outer_(std::exchange(call_of_thread, &call)) {}
CallScope::~CallScope() { call_of_thread = outer_; }

void Watch::check() {
  if (!cancelled_ && std::this_thread::get_id() == owner_ && since_look_.seconds() > 0.05) {
    cancelled_ = !look_(progress_line());
    since_look_ = {};
  }
  if (cancelled_) throw Cancelled();
}

std::string Watch::progress_line() {
  const std::scoped_lock lock(mutex_);
  return progress_ == nullptr ? "" : progress_->line();
}

Progress::Progress(double total, const char* plural)
    : total_(total), plural_(plural), watch_(current_call().watch) {
  if (watch_ == nullptr) return;
  const std::scoped_lock lock(watch_->mutex_);
  if (watch_->progress_ == nullptr) watch_->progress_ = this;
}

Progress::~Progress() {
  if (watch_ == nullptr) return;
  const std::scoped_lock lock(watch_->mutex_);
  if (watch_->progress_ == this) watch_->progress_ = nullptr;
}

std::string Progress::line() const {
  const double seconds = stopwatch_.seconds();
  const double share = std::min(1.0, done_ / total_);
  if (seconds < 0.3 || !(share > 0)) return "";
  return formatted("{:3.0f}%  {} {}/s  {} left", 100 * share, format_count(done_ / seconds, 3), plural_,
                   format_seconds(seconds * (1 - share) / share));
}

}  // namespace isoflop
