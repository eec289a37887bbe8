#include "compile/build_queue.hpp"

#include <sys/resource.h>

#include "compile/sharing.hpp"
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

// Batches are as small as they can be if each core is to get one. But many heavy parses at once slow each
// other, so those get larger ones. A limit on their size lets the GPU start soon.
std::vector<Tasks> batches_of(const Tasks& tasks) {
  constexpr std::size_t max_batch = 16;
  const std::size_t even = ceil_div(tasks.size(), max_compilers());
  std::vector<Tasks> batches;
  for (const CompileTask& task : tasks) {
    const std::size_t size = std::min(std::max<std::size_t>(even, task.file->builds_per_parse), max_batch);
    Tasks* open =
        task.compiler != Compiler::nvcc_cubin ? nullptr : find_where(batches, [&](const Tasks& batch) {
          return batch.size() < size && can_share_nvcc(batch[0], task);
        });
    (open != nullptr ? *open : batches.emplace_back()).push_back(task);
  }
  return batches;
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

bool BuildQueue::is_new(const CompileTask& task) {
  const std::string name = key_of(task).filename();
  if (unfinished_.contains(name)) return false;
  Ending& ending = endings_[name];
  if (ending.failure) return false;
  if (ending.headers == nullptr) ending.headers = cache_.last_read(task);
  if (ending.headers != nullptr && BuildCache::has(task, *ending.headers)) return false;
  return unfinished_.insert(name).second;
}

std::set<fs::path> BuildQueue::add(const Tasks& tasks) {
  const std::scoped_lock lock(mutex_);
  Tasks fresh;
  std::ranges::copy_if(tasks, std::back_inserter(fresh),
                       [this](const CompileTask& task) { return is_new(task); });
  std::set<fs::path> files;
  for (Tasks& batch : batches_of(fresh)) {
    files.insert(batch[0].file->path);
    waiting_.emplace_back(std::move(batch));
    added_.notify_one();
  }
  start_threads();
  return files;
}

void BuildQueue::add(const Errand& errand) {
  const std::scoped_lock lock(mutex_);
  if (!endings_.try_emplace(errand.key).second) return;
  unfinished_.insert(errand.key);
  waiting_.emplace_back(errand);
  added_.notify_one();
  start_threads();
}

void BuildQueue::start_threads() {
  while (threads_.size() < std::min(unfinished_.size(), max_compilers()))
    threads_.emplace_back([this] { serve(); });
}

BuildQueue::Ending BuildQueue::await_ending(const std::string& key) {
  const DeferStop until_the_compilers_are_gone;
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, Seconds(0.02), [&] { return !unfinished_.contains(key); }))
    throw_if_stopped();
  return endings_.at(key);
}

void BuildQueue::await(const Errand& errand) {
  add(errand);
  await_ending(errand.key);
}

BuildQueue::Ending BuildQueue::ending_of(const CompileTask& task) {
  const DeferStop until_the_compilers_are_gone;
  add({task});
  const Ending ending = await_ending(key_of(task).filename());
  if (ending.headers == nullptr) std::rethrow_exception(ending.failure);
  return ending;
}

fs::path BuildQueue::await(const CompileTask& task) {
  const Ending ending = ending_of(task);
  if (ending.failure) std::rethrow_exception(ending.failure);
  return BuildCache::product(task, *ending.headers);
}

bool BuildQueue::is_unfinished(const std::string& key) const {
  const std::scoped_lock lock(mutex_);
  return unfinished_.contains(key);
}

std::size_t BuildQueue::unfinished() const {
  const std::scoped_lock lock(mutex_);
  return unfinished_.size();
}

double BuildQueue::seconds_left() const {
  const std::scoped_lock lock(mutex_);
  double work = mean_seconds_ * static_cast<double>(waiting_.size());
  for (const auto& [thread, start] : started_) work += std::max(mean_seconds_ - seconds_since(start), 0.0);
  return work /
         static_cast<double>(std::clamp<std::size_t>(waiting_.size() + started_.size(), 1, max_compilers()));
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
    const std::variant<Tasks, Errand> work = std::move(waiting_.front());
    waiting_.pop_front();
    const Clock::time_point start = started_[std::this_thread::get_id()] = Clock::now();
    lock.unlock();
    std::visit([&](const auto& each) { work_on(each, nvrtc); }, work);
    lock.lock();
    mean_seconds_ += (seconds_since(start) - mean_seconds_) / static_cast<double>(++builds_done_);
    started_.erase(std::this_thread::get_id());
    added_.notify_all();
    finished_.notify_all();
  }
}

void BuildQueue::work_on(const Tasks& batch, NvrtcProcess& nvrtc) {
  Endings endings;
  try {
    endings = build(batch, nvrtc);
  } catch (...) {
    endings.assign(batch.size(), Ending{.failure = std::current_exception()});
  }
  const std::scoped_lock lock(mutex_);
  finish(batch, endings);
}

void BuildQueue::work_on(const Errand& errand, NvrtcProcess& /*nvrtc*/) {
  try {
    errand.run(watch_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the worker meets the same trouble, and reports it.
  }
  const std::scoped_lock lock(mutex_);
  unfinished_.erase(errand.key);
}

// The tasks that are left go on together if the batch has lost those at fault, and otherwise each alone.
void BuildQueue::finish(const Tasks& batch, const Endings& endings) {
  Tasks left;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::string name = key_of(batch[i]).filename();
    if (endings[i]) {
      endings_[name] = *endings[i];
      unfinished_.erase(name);
    } else {
      left.push_back(batch[i]);
    }
  }
  if (left.size() == batch.size()) {
    for (const CompileTask& task : std::views::reverse(left)) waiting_.emplace_front(Tasks{task});
  } else if (!left.empty()) {
    waiting_.emplace_front(std::move(left));
  }
}

std::vector<std::optional<CompileResult>> BuildQueue::compile(const Tasks& batch, NvrtcProcess& nvrtc) {
  if (batch.size() > 1) return run_shared_nvcc(batch, watch_);
  const auto run = [&](const CompileTask& task) {
    const auto once = [&] {
      return task.compiler == Compiler::nvrtc ? nvrtc.compile(task, watch_) : run_nvcc(task, watch_);
    };
    const CompileResult result = once();
    return result.was_interrupted ? once() : result;  // A scheduler's signal, say, is no fault of the source.
  };
  CompileTask task = batch[0];
  CompileResult result = run(task);
  if (!task.may_use_nvcc) return {std::move(result)};
  if (const auto error = error_of(task, result);
      error ? error->has_log && !error->exceeds_limit : result.uses_shared_memory) {
    task.compiler = Compiler::nvcc_cubin;
    if (CompileResult second = run(task); !second.product.empty()) result = std::move(second);
  }
  return {std::move(result)};
}

// A file may be edited and restored while the compiler reads it, as by `git stash`. Its contents then look
// unchanged, so any write at all makes the result void.
BuildQueue::Endings BuildQueue::build(const Tasks& batch, NvrtcProcess& nvrtc) {
  constexpr int max_attempts = 4;
  const SourceFile& source = *batch[0].file;
  std::set<fs::path> files = source.hashed_files();
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    const WriteWatch writes(files);
    if (source.has_changed()) break;
    const auto results = compile(batch, nvrtc);
    const auto* first = find_where(results, [](const auto& result) { return result.has_value(); });
    if (first == nullptr) return Endings(batch.size());
    files.insert((*first)->headers.begin(), (*first)->headers.end());
    if (writes.saw_write(files)) continue;
    const FurtherHeaders& headers = cache_.further_headers(batch[0], (*first)->headers);
    if (writes.saw_write(files)) continue;  // They may have changed while they were hashed.
    return each_of(indices(0, batch.size()), [&](std::size_t i) -> std::optional<Ending> {
      if (!results[i]) return std::nullopt;
      if (const auto error = error_of(batch[i], *results[i]))
        return Ending{&headers, std::make_exception_ptr(*error)};
      BuildCache::add(batch[i], headers, results[i]->product);
      return Ending{&headers};
    });
  }
  throw MachineError("{}, or a header or a library of it, changed during the run; run again",
                     source.path.string());
}

}  // namespace warpsweep
