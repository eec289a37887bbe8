#include "compile/build_queue.hpp"

#include <sys/resource.h>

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
  const std::string name = key_of(task).filename();
  const std::scoped_lock lock(mutex_);
  if (unfinished_.contains(name)) return false;
  Ending& ending = endings_[name];
  if (ending.failure) return false;
  if (ending.headers == nullptr) ending.headers = cache_.last_read(task);
  if (ending.headers != nullptr && BuildCache::has(task, *ending.headers)) return false;
  unfinished_.insert(name);
  waiting_.push_back(task);
  if (threads_.size() < std::min(unfinished_.size(), max_compilers()))
    threads_.emplace_back([this] { serve(); });
  added_.notify_one();
  return true;
}

BuildQueue::Ending BuildQueue::ending_of(const CompileTask& task) {
  const DeferStop until_the_compilers_are_gone;
  add(task);
  const std::string name = key_of(task).filename();
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, Seconds(0.02), [&] { return !unfinished_.contains(name); }))
    throw_if_stopped();
  const Ending& ending = endings_.at(name);
  if (ending.headers == nullptr) std::rethrow_exception(ending.failure);
  return ending;
}

fs::path BuildQueue::await(const CompileTask& task) {
  const Ending ending = ending_of(task);
  if (ending.failure) std::rethrow_exception(ending.failure);
  return BuildCache::product(task, *ending.headers);
}

bool BuildQueue::is_unfinished(const CompileTask& task) const {
  const std::string name = key_of(task).filename();
  const std::scoped_lock lock(mutex_);
  return unfinished_.contains(name);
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
    const std::string name = key_of(task).filename();
    const Clock::time_point start = started_[name] = Clock::now();
    lock.unlock();
    Ending ending;
    try {
      ending = build(task, nvrtc);
    } catch (...) {
      ending.failure = std::current_exception();
    }
    lock.lock();
    endings_[name] = ending;
    mean_seconds_ += (seconds_since(start) - mean_seconds_) / static_cast<double>(++builds_done_);
    started_.erase(name);
    unfinished_.erase(name);
    finished_.notify_all();
  }
}

// A file may be edited and restored while the compiler reads it, as by `git stash`. Its contents then look
// unchanged, so any write at all makes the result void.
BuildQueue::Ending BuildQueue::build(const CompileTask& task, NvrtcProcess& nvrtc) {
  constexpr int max_attempts = 4;
  const auto compile = [&] {
    return task.compiler == Compiler::nvrtc ? nvrtc.compile(task, watch_) : run_nvcc(task, watch_);
  };
  std::set<fs::path> files = task.file->hashed_files();
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    const WriteWatch writes(files);
    if (task.file->has_changed()) break;
    CompileResult result = compile();
    // A scheduler's signal, say, is no fault of the source.
    if (result.was_interrupted) result = compile();
    files.insert(result.headers.begin(), result.headers.end());
    if (writes.saw_write(files)) continue;
    const FurtherHeaders& headers = cache_.further_headers(task, result.headers);
    if (writes.saw_write(files)) continue;  // They may have changed while they were hashed.
    if (const auto error = error_of(task, result)) return {&headers, std::make_exception_ptr(*error)};
    BuildCache::add(task, headers, result.product);
    return {&headers};
  }
  throw MachineError("{}, or a header or a library of it, changed during the run; run again",
                     task.file->path.string());
}

}  // namespace warpsweep
