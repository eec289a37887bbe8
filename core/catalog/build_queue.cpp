#include "catalog/build_queue.hpp"

#include <sys/resource.h>

#include "catalog/build_cache.hpp"
#include "catalog/nvcc.hpp"
#include "catalog/nvrtc.hpp"
#include "model/clock.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

std::size_t max_compilers() {
  constexpr std::uint64_t compiler_memory = 1 << 30;
  static const std::size_t count =
      std::clamp<std::uint64_t>(available_memory() / compiler_memory, 1, usable_cores());
  return count;
}

}  // namespace

BuildQueue::~BuildQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  added_.notify_all();
  watch_.cancel();
  for (std::thread& thread : threads_) thread.join();
}

bool BuildQueue::add(const CompileTask& task) {
  const fs::path path = cached_path(task);
  const std::scoped_lock lock(mutex_);
  if (unfinished_.contains(path.filename()) || failures_.contains(path.filename()) || is_cached(path))
    return false;
  unfinished_.insert(path.filename());
  waiting_.push_back(task);
  if (threads_.size() < std::min(unfinished_.size(), max_compilers()))
    threads_.emplace_back([this] { serve(); });
  added_.notify_one();
  return true;
}

fs::path BuildQueue::await(const CompileTask& task) {
  const DeferStop until_the_compilers_are_gone;
  add(task);
  fs::path path = cached_path(task);
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, Seconds(0.02), [&] { return !unfinished_.contains(path.filename()); }))
    throw_if_stopped();
  if (const auto failed = failures_.find(path.filename()); failed != failures_.end())
    std::rethrow_exception(failed->second);
  return path;
}

bool BuildQueue::is_unfinished(const CompileTask& task) const {
  const fs::path path = cached_path(task);
  const std::scoped_lock lock(mutex_);
  return unfinished_.contains(path.filename());
}

std::size_t BuildQueue::unfinished() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_.size();
}

double BuildQueue::seconds_left() const {
  const std::scoped_lock lock(mutex_);
  double work = mean_seconds_ * static_cast<double>(waiting_.size());
  for (const auto& [name, start] : started_) work += std::max(mean_seconds_ - seconds_since(start), 0.0);
  return work / static_cast<double>(std::clamp<std::size_t>(unfinished_.size(), 1, max_compilers()));
}

void BuildQueue::serve() {
  // Both settings are this thread's own, and pass to the compilers that it starts. Only the main thread hears
  // a signal to stop.
  constexpr int low_priority = 5;  // Any lower, and other work on a busy host would starve them.
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + low_priority);
  for (const int signal : stop_signals) hold_back(signal, true);

  NvrtcProcess nvrtc;
  for (std::unique_lock lock(mutex_);;) {
    added_.wait(lock, [this] { return is_ending_ || !waiting_.empty(); });
    if (is_ending_) return;
    const CompileTask task = std::move(waiting_.front());
    waiting_.pop_front();
    const std::string name = cached_path(task).filename();
    const Clock::time_point start = started_[name] = Clock::now();
    lock.unlock();
    std::exception_ptr failure;
    try {
      build(task, nvrtc);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) failures_[name] = failure;
    mean_seconds_ += (seconds_since(start) - mean_seconds_) / static_cast<double>(++builds_done_);
    started_.erase(name);
    unfinished_.erase(name);
    finished_.notify_all();
  }
}

void BuildQueue::build(const CompileTask& task, NvrtcProcess& nvrtc) {
  const auto compile = [&] {
    return task.compiler == Compiler::nvrtc ? nvrtc.compile(task, watch_) : run_nvcc(task, watch_);
  };
  CompileResult result = compile();
  // A scheduler's signal, say, is no fault of the source.
  if (result.was_interrupted) result = compile();
  if (task.file->has_changed())
    throw MachineError("{}, or a header or a library of it, changed during the run; run again",
                       task.file->path.string());
  if (const auto error = error_of(task, result)) throw CompileError(*error);
  publish(cached_path(task), result.product);
}

}  // namespace warpsweep
