#include "cli/serve/jobs.hpp"

#include "base/call.hpp"
#include "base/messages.hpp"

namespace isoflop::cli {

Jobs::Jobs(const explore::Site& site, std::function<void(const std::shared_ptr<Job>&)> finished)
    : site_(site), finished_(std::move(finished)), threads_each_(current_call().threads) {
  // A slow report must not hold up the map.
  constexpr int at_once = 4;
  for (int worker = 0; worker < at_once; ++worker)
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
}

Jobs::~Jobs() {
  for (std::jthread& worker : workers_) worker.request_stop();
}

void Jobs::add(std::shared_ptr<Job> job) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(job));
  added_.notify_one();
}

void Jobs::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested()) {
    const std::shared_ptr<Job> job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job->reply = reply_to(*job, stop);
    finished_(job);
    lock.lock();
  }
}

Reply Jobs::reply_to(const Job& job, const std::stop_token& stop) const try {
  if (job.is_stale) throw Cancelled();
  const Stopwatch stopwatch;
  Watch watch([&](const std::string& /*progress*/) {
    return !job.is_stale && !stop.stop_requested() && stopwatch.seconds() < most_seconds;
  });
  const Call call{.threads = threads_each_, .watch = &watch};
  const CallScope scope(call);
  const Json answer = site_.answer(job.question, job.query);
  return answer.is_null() ? Reply::refusal(404, "there is no such page") : Reply{200, json_text(answer)};
} catch (const InputError& error) {
  // Browsers log any other code as an error, and a slip of the keys is none.
  return Reply::refusal(200, error.what(), error.option());
} catch (const Cancelled&) {
  return job.is_stale
             ? Reply::refusal(200, "a newer request replaced this one")
             : Reply::refusal(200, say("this takes over {} seconds; use <@plan> or <@sweep>", most_seconds));
} catch (const std::exception& error) {
  return Reply::refusal(500, error.what());
}

}  // namespace isoflop::cli
