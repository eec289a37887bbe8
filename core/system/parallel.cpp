#include "system/parallel.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <ctime>
#include <deque>
#include <system_error>

#include "model/chunks.hpp"
#include "model/clock.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Reads from Linux how long the constructing thread has run, and how long it has waited for a core.
class SchedulerStatistics {
 public:
  ThreadTimes read() const {
    std::array<char, 128> text{};
    const Strings fields = split(pread(file_.get(), text.data(), text.size() - 1, 0) > 0 ? text.data() : "");
    const auto field = [&](std::size_t i) {
      return std::chrono::nanoseconds(fields.size() > i ? parse<std::int64_t>(fields[i]).value_or(0) : 0);
    };
    return {field(0), field(1)};
  }

 private:
  FileDescriptor file_{open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)};
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each counter has a cache line of its own.
class Pool {
 public:
  // Calls `range(i)` for each i below `count`. If the pool is busy, as in a nested call, the calling thread
  // does all of the work.
  void run(std::size_t count, const std::function<void(std::size_t)>& range) {
    if (in_use_.exchange(true)) {
      for (std::size_t i = 0; i < count; ++i) range(i);
      return;
    }
    if (epoch_ == 0) start_helpers();
    range_ = &range;
    count_ = unfinished_ = count;
    unclaimed_ = count;
    ++epoch_;
    epoch_.notify_all();
    work();
    for (const auto start = Clock::now(); unfinished_ != 0;) {
      if (Clock::now() - start > 50us) std::this_thread::yield();  // The helper may be waiting for this core.
    }
    in_use_ = false;
  }

  // The main thread's comes first. The kernel counts a wait when it ends, so each helper must have run first.
  std::vector<ThreadTimes> thread_times() {
    static const SchedulerStatistics main_thread;
    std::vector<ThreadTimes> times(1);
    for (const Helper& helper : helpers_) {
      while (helper.seen_epoch != epoch_) std::this_thread::yield();
      times.push_back(helper.statistics->read());
    }
    times[0] = main_thread.read();
    return times;
  }

 private:
  struct alignas(64) Helper {
    std::atomic<std::uint32_t> seen_epoch = 0;
    std::optional<SchedulerStatistics> statistics;
  };

  void start_helpers() {
    try {
      while (helpers_.size() + 1 < parallel_threads())
        std::thread(&Pool::help, this, std::ref(helpers_.emplace_back())).detach();
    } catch (const std::system_error&) {
      helpers_.pop_back();  // A limit on threads leaves the work to those that there are.
    }
  }

  [[noreturn]] void help(Helper& helper) {
    free_this_thread();
    helper.statistics.emplace();
    for (std::uint32_t seen = 0;; work()) {
      // Waking takes longer than a short loop does, so a helper stays awake from one sample to the next.
      for (const auto start = Clock::now(); epoch_ == seen && Clock::now() - start < 1ms;) {
      }
      epoch_.wait(seen);
      helper.seen_epoch = seen = epoch_;
    }
  }

  // A loop cannot end while one of its ranges is claimed, so `range_` is read only after a claim.
  void work() {
    for (std::size_t left = unclaimed_; left != 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      (*range_)(count_ - left);
      --unfinished_;
      left = unclaimed_;
    }
  }

  std::deque<Helper> helpers_;
  std::atomic<bool> in_use_ = false;
  alignas(64) std::atomic<std::uint32_t> epoch_ = 0;  // Counts the loops.
  alignas(64) std::atomic<std::size_t> unclaimed_ = 0;
  const std::function<void(std::size_t)>* range_ = nullptr;
  std::size_t count_ = 0;
  alignas(64) std::atomic<std::size_t> unfinished_ = 0;
};

Pool& pool() {
  static Pool& instance = *new Pool;  // Never destroyed, since its helpers never end.
  return instance;
}

// Of all threads, those that have ended too.
std::chrono::nanoseconds process_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Asks for every core for longer than the scheduler's time slice, and returns the share that other processes
// got.
double share_of_other_processes() {
  const auto start = Clock::now();
  const auto before = process_time();
  parallel_ranges(parallel_threads(), 1, [&](std::size_t, std::size_t) {
    while (Clock::now() - start < 30ms) {
    }
  });
  const Seconds wanted = (Clock::now() - start) * std::min(parallel_threads(), usable_cores());
  return 1 - (process_time() - before) / wanted;
}

}  // namespace

unsigned parallel_threads() {
  static const unsigned threads = [] {
    const std::string levels = environment_variable("OMP_NUM_THREADS");
    const unsigned chosen = parse<unsigned>(trim(levels.substr(0, levels.find(',')))).value_or(0);
    return chosen != 0 ? chosen : usable_cores();
  }();
  return threads;
}

void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  if (count == 0) return;
  // A few ranges a thread, so that a core which is late or slow holds up little.
  grain = std::max<std::size_t>(grain, 1);
  const std::size_t length = grain * ceil_div(ceil_div(count, grain), std::size_t{4} * parallel_threads());
  if (count <= length) return body(0, count);
  pool().run(ceil_div(count, length),
             [&](std::size_t i) { body(i * length, std::min(count, (i + 1) * length)); });
}

CoreWatch::CoreWatch()
    : process_before_(process_time()), before_(pool().thread_times()), start_(Clock::now()) {}

double CoreWatch::share_lost() const {
  std::chrono::nanoseconds of_other_threads = process_time() - process_before_;
  const std::vector<ThreadTimes> now = pool().thread_times();
  Seconds longest{};
  for (std::size_t i = 0; i < now.size(); ++i) {
    of_other_threads -= now[i].running - (i < before_.size() ? before_[i].running : 0ns);
    if (i < before_.size()) longest = std::max<Seconds>(longest, now[i].waiting - before_[i].waiting);
  }
  // A variant's own threads may have ended with their statistics, and may themselves have kept ours waiting.
  if (of_other_threads > 500us) return share_of_other_processes();
  return longest < 1ms ? 0 : std::min(longest / (Clock::now() - start_), 1.0);
}

}  // namespace warpsweep
