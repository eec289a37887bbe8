#include "run/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "system/host.hpp"
#include "system/signals.hpp"
#include "system/sockets.hpp"

namespace warpsweep {
namespace {

constexpr int poll_milliseconds = 20;
constexpr std::size_t max_forwarded_bytes = 8192;
constexpr std::size_t kept_tail = 400;

std::string_view activity(Phase phase) {
  constexpr std::array names{"starting",
                             "loading the plugin",
                             "opening the GPU",
                             "resolving the problem",
                             "making the inputs",
                             "computing the reference",
                             "computing the reference of nudged inputs",
                             "computing the reference of other inputs",
                             "preparing the variant",
                             "calling the function for the first time",
                             "in a launch",
                             "capturing a launch",
                             "launching on copies of the buffers",
                             "in a graph of launches",
                             "checking the outputs",
                             "reading counters or energy"};
  return names.at(static_cast<std::size_t>(phase));
}

double time_limit(Phase phase, const Settings& settings) {
  switch (phase) {
    case Phase::launch: return settings.timeout;
    case Phase::replicate:
    case Phase::replay: return 2 * settings.timeout;  // A graph has two long launches, or many short ones.
    case Phase::capture:
      return std::min(settings.timeout, 2.0);  // It only queues work.
    // The machine's own pace, which a short timeout for kernels must not cut off.
    case Phase::probe:
    case Phase::load: return std::max(settings.timeout, 30.0);
    case Phase::start:
    case Phase::open_gpu: return std::max(settings.timeout, 120.0);
    default: return settings.long_timeout();
  }
}

}  // namespace

class Worker::Child {
 public:
  // `python` is null for a plain worker.
  Child(const Notice& forward, ForkServer* python) : forward_(&forward), python_(python) {
    std::array<int, 2> pipe{-1, -1};
    auto [our_socket, their_socket] = connected_sockets();
    const FileDescriptor shared(memfd_create("warpsweep-heartbeat", MFD_CLOEXEC));
    const bool ready = pipe2(pipe.data(), O_CLOEXEC) == 0 && ftruncate(shared.get(), sizeof(Heartbeat)) == 0;
    socket_ = std::move(our_socket);
    output_ = FileDescriptor(pipe[0]);
    const FileDescriptor their_output(pipe[1]);
    void* memory = ready
                       ? mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, shared.get(), 0)
                       : MAP_FAILED;
    if (memory == MAP_FAILED) throw MachineError("cannot start a worker: {}", last_error());
    heartbeat_.reset(new (memory) Heartbeat);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    const timeval half_a_message{.tv_sec = 5, .tv_usec = 0};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &half_a_message, sizeof(half_a_message));

    const std::string program = installation() / "libexec/warpsweep/warpsweep-worker";
    const std::map<int, int> descriptors{{STDOUT_FILENO, their_output.get()},
                                         {STDERR_FILENO, their_output.get()},
                                         {worker_socket, their_socket.get()},
                                         {worker_heartbeat, shared.get()}};
    process_ = python != nullptr
                   ? python->fork({{"role", "measure"}, {"library", program + ".so"}}, descriptors)
                   : std::make_unique<Process>(Command{{program}, descriptors});
  }

  bool has_python() const { return python_ != nullptr; }

  Reply ask(const Request& request, const Settings& settings,
            const std::function<void(HostUse)>& on_host_use) {
    heartbeat_->enter(Phase::start);
    forwarded_ = 0;
    tail_.clear();
    Reply reply = exchange(encode(request), settings);
    while (const auto* use = std::get_if<HostUse>(&reply)) {
      on_host_use(*use);
      reply = exchange("", settings);
    }
    return reply;
  }

  // Lets the worker leave by itself, so that a profiler attached to it can write its report.
  void dismiss() {
    socket_ = FileDescriptor();
    for (int turn = 0; turn < 500 && !process_->wait_for(Seconds(0.01)); ++turn) drain_output();
    drain_output();
  }

 private:
  struct Unmap {
    void operator()(Heartbeat* heartbeat) const { munmap(heartbeat, sizeof(Heartbeat)); }
  };

  Reply exchange(std::string_view message, const Settings& settings) {
    const bool sent = send_message(socket_.get(), message);
    const std::optional<std::string> reply =
        sent && await_reply(settings) ? receive_message(socket_.get()) : std::nullopt;
    if (!reply) {
      const ProcessExit ending = process_->wait_for(Seconds(1)).value_or(ProcessExit{});
      drain_output();
      lost(false, ending, fmt::format("the worker {}", ending.succeeded() ? "exited" : ending.text()));
    }
    drain_output();
    return decode_reply(*reply);
  }

  // False if the worker has died.
  bool await_reply(const Settings& settings) {
    Heartbeat::Clock::time_point step{};
    Heartbeat::Clock::time_point looked = Heartbeat::Clock::now();
    for (double spent = 0;;) {
      std::array<pollfd, 2> watched{{{socket_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
      const int ready = poll(watched.data(), watched.size(), poll_milliseconds);
      throw_if_stopped();
      if (watched[0].revents != 0) return true;
      if (watched[1].revents != 0) drain_output();
      // A process that the plugin forked can keep the socket open after the worker is gone.
      if (ready == 0 && process_->wait_for(Seconds(0))) return false;

      // Time is counted in short turns, so that a job which was suspended does not wake to a timeout.
      const Heartbeat::Clock::time_point now = Heartbeat::Clock::now();
      const double turn = std::min(Seconds(now - std::exchange(looked, now)).count(), 0.25);
      const Heartbeat::Clock::time_point since = heartbeat_->since();
      spent = std::exchange(step, since) == since ? spent + turn : 0;
      const double limit = std::min(time_limit(heartbeat_->phase(), settings), heartbeat_->patience());
      if (spent > limit) lost(true, process_->kill(), fmt::format("killed after {:g} s", limit));
    }
  }

  // Reads a bounded amount, since a plugin may print without end.
  void drain_output() {
    std::array<char, 1 << 16> bytes;  // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it.
    const ssize_t count = output_ ? read(output_.get(), bytes.data(), bytes.size()) : -1;
    if (count == 0) output_ = FileDescriptor();
    if (count <= 0) return;
    const std::string_view text(bytes.data(), static_cast<std::size_t>(count));
    if (forwarded_ < max_forwarded_bytes) (*forward_)(text.substr(0, max_forwarded_bytes - forwarded_));
    if (forwarded_ < max_forwarded_bytes && forwarded_ + text.size() >= max_forwarded_bytes)
      (*forward_)("\n[the rest of this output is dropped]\n");
    forwarded_ += text.size();
    tail_ += text.substr(text.size() - std::min(text.size(), kept_tail));
    tail_.erase(0, tail_.size() - std::min(tail_.size(), kept_tail));
  }

  [[noreturn]] void lost(bool timed_out, ProcessExit ending, const std::string& what) const {
    const Phase phase = heartbeat_->phase();
    std::string message =
        fmt::format("{} {}{}", what, phase == Phase::launch ? "" : "while ", activity(phase));
    if (const std::string_view words = trim(tail_); !words.empty())
      message += fmt::format("; its last output: {}", trim(words.substr(words.rfind('\n') + 1)));
    throw WorkerLost{phase, timed_out, ending, message};
  }

  const Notice* forward_;
  ForkServer* python_;
  FileDescriptor socket_, output_;
  std::unique_ptr<Heartbeat, Unmap> heartbeat_;
  std::unique_ptr<Process> process_;
  std::size_t forwarded_ = 0;
  std::string tail_;
};

Worker::Worker(Notice forward) : forward_(std::move(forward)) {}

Worker::~Worker() {
  if (child_ && std::uncaught_exceptions() == 0) child_->dismiss();
}

Reply Worker::ask(const Request& request, const Settings& settings,
                  const std::function<void(HostUse)>& on_host_use) {
  const DeferStop until_the_worker_is_gone;
  const bool needs_python = python_ != nullptr && python_->has_forked();
  if (!child_ || child_->has_python() != needs_python) {
    replace();
    child_ = std::make_unique<Child>(forward_, needs_python ? python_ : nullptr);
    ++generation_;
  }
  Reply reply;
  try {
    reply = child_->ask(request, settings, on_host_use);
  } catch (...) {
    replace();
    throw;
  }
  if (const auto* failure = std::get_if<ErrorReply>(&reply)) {
    if (failure->machine_fault) throw MachineError("{}", failure->message).passing_if(failure->may_pass);
    throw InputError("{}", failure->message);
  }
  return reply;
}

void Worker::replace() { child_.reset(); }

// A worker lost before it reached the plugin is the machine's fault, and otherwise the plugin's.
Reply Worker::ask_briefly(const Request& request) {
  try {
    return ask(request, {.timeout = 6});
  } catch (const WorkerLost& lost) {
    if (lost.phase == Phase::start || lost.phase == Phase::open_gpu)
      throw MachineError("{}", printable(lost.message));
    throw InputError("{}", printable(lost.message));
  }
}

Descriptor Worker::describe(const fs::path& library) {
  try {
    return ask_for<Descriptor>(DescribeRequest{library});
  } catch (const InputError& error) {
    throw InputError("{}: {}", library.string(), error.what());
  }
}

void Worker::require_metric(const std::string& name) {
  if (!can_check_metrics_) return;
  try {
    const auto verdict = std::get<MetricVerdict>(ask(MetricRequest{name}, Settings{.timeout = 6}));
    if (!verdict.mistake.empty()) throw InputError("{}", verdict.mistake);
  } catch (const WorkerLost&) {
    can_check_metrics_ = false;  // CUPTI 13.2 crashes where there is no driver, as on a login node.
  }
}

}  // namespace warpsweep
