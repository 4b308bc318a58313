#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "explore/site.hpp"

namespace isoflop::cli {

struct Reply {
  int code = 200;
  std::string body;
  const char* type = "application/json";

  static Reply refusal(int code, const std::string& message, const std::string& option = "") {
    return {code, json_text({{"error", message}, {"option", option}})};
  }
};

struct Job {
  Job(std::string asked, Settings with, std::string in_lane)
      : question(std::move(asked)), query(std::move(with)), lane(std::move(in_lane)) {}

  std::string question;
  Settings query;
  std::string lane;  ///< A newer job in the same lane makes this one stale.
  std::atomic<bool> is_stale = false;
  Reply reply{};
};

/// Answers a site's questions on a few threads, each within a limit of time.
class Jobs {
 public:
  /// `finished` is called on any of those threads, once for each job.
  Jobs(const explore::Site& site, std::function<void(const std::shared_ptr<Job>&)> finished);
  ~Jobs();
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;

  void add(std::shared_ptr<Job> job);

  static constexpr int most_seconds = 30;

 private:
  void work(const std::stop_token& stop);
  [[nodiscard]] Reply reply_to(const Job& job, const std::stop_token& stop) const;

  const explore::Site& site_;
  std::function<void(const std::shared_ptr<Job>&)> finished_;
  unsigned threads_each_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::shared_ptr<Job>> waiting_;
  std::vector<std::jthread> workers_;
};

}  // namespace isoflop::cli
