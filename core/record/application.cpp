#include "record/application.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <list>
#include <thread>

#include "system/host.hpp"
#include "system/signals.hpp"
#include "system/sockets.hpp"

namespace warpsweep {
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";

fs::path agent_library() {
  if (const std::string other = environment_variable(injection_variable); !other.empty())
    throw MachineError("CUPTI is in use: {} names {}, and the driver loads only one such library",
                       injection_variable, quote(other));
  fs::path library = installation() / "libexec/warpsweep/warpsweep-agent.so";
  if (!is_file(library))
    throw MachineError(
        "this warpsweep was built without CUPTI, which recording needs; conda calls it cuda-cupti-dev");
  return library;
}

// One process that is being served.
struct Service {
  FileDescriptor socket;
  std::atomic<bool> has_ended = false;
  std::jthread thread;

  // What the process has sent already can still be read.
  ~Service() { shutdown(socket.get(), SHUT_RD); }
};

}  // namespace

AgentLink::AgentLink(int socket, AgentTask task) : socket_(socket) {
  const FileDescriptor shared(memfd_create("window", MFD_CLOEXEC));
  const bool has_room = ftruncate(shared.get(), window_bytes) == 0;
  window_ = has_room ? mmap(nullptr, window_bytes, PROT_READ, MAP_SHARED, shared.get(), 0) : MAP_FAILED;
  if (window_ == MAP_FAILED) throw MachineError("cannot share memory with the application: {}", last_error());
  send_message(socket_, to_bytes(task));
  send_descriptor(socket_, shared.get());
}

AgentLink::~AgentLink() { munmap(window_, window_bytes); }

std::optional<AgentReport> AgentLink::next_report() const {
  const std::optional<std::string> bytes = receive_message(socket_);
  if (!bytes) return std::nullopt;
  auto report = from_bytes<AgentReport>(*bytes);
  if (const auto* failure = std::get_if<AgentFailure>(&report)) throw MachineError("{}", failure->cause);
  return report;
}

void AgentLink::answer(Interest interest) const { send_message(socket_, to_bytes(interest)); }

void AgentLink::give(const Order& order) const { send_message(socket_, to_bytes(order)); }

OrderResult AgentLink::next_result() const {
  const std::optional<AgentReport> report = next_report();
  if (!report) throw MachineError("the application has ended while its launch was being saved");
  return std::get<OrderResult>(*report);
}

std::optional<std::uint64_t> AgentLink::address_of(const std::string& variable) const {
  give(FindVariable{variable});
  const OrderResult result = next_result();
  return result.error.empty() ? std::optional(result.address) : std::nullopt;
}

void AgentLink::read(std::uint64_t address, std::uint64_t bytes,
                     const std::function<void(std::uint64_t, std::string_view)>& take) const {
  const auto part_at = [&](std::uint64_t offset) {
    return FillWindow{address + offset, std::min(half_window_bytes, bytes - offset),
                      offset / half_window_bytes % 2};
  };
  if (bytes != 0) give(part_at(0));
  for (std::uint64_t offset = 0; offset < bytes; offset += half_window_bytes) {
    const FillWindow part = part_at(offset);
    if (const OrderResult result = next_result(); !result.error.empty())
      throw MachineError("cannot read the application's memory at {:#x}: {}", part.address, result.error);
    if (offset + part.bytes < bytes) give(part_at(offset + part.bytes));
    take(offset, {static_cast<const char*>(window_) + part.half * half_window_bytes, part.bytes});
  }
}

void AgentLink::run_launch() const {
  give(RunLaunch());
  if (const OrderResult result = next_result(); !result.error.empty())
    throw InputError("{}, so there is no result to record", result.error);
}

ProcessExit Application::run(AgentTask task, const std::function<void(AgentLink&)>& serve) {
  const std::string name = "warpsweep-" + unique_name('r');
  const Command command{.words = words_,
                        .environment = {{injection_variable, agent_library()}, {recorder_variable, name}},
                        .is_in_foreground = true};
  const FileDescriptor listener(listen_at(name));
  if (!listener) throw MachineError("cannot open a socket for the application: {}", last_error());

  const auto serve_one = [&](Service* service) {
    try {
      AgentLink link(service->socket.get(), task);
      serve(link);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    shutdown(service->socket.get(), SHUT_RDWR);
    service->has_ended = true;
  };
  std::list<Service> services;
  std::optional<Process> process;
  try {
    process.emplace(command);
  } catch (const MachineError& error) {
    throw InputError("{}", error.what());
  }
  return await(*process, [&] {
    services.remove_if([](const Service& each) { return each.has_ended.load(); });
    if (pollfd waiting{listener.get(), POLLIN}; poll(&waiting, 1, 5) <= 0) return;
    FileDescriptor socket(accept_own(listener.get()));
    if (!socket) return;
    has_used_cuda_ = true;
    Service& service = services.emplace_back();
    service.socket = std::move(socket);
    service.thread = std::jthread(serve_one, &service);
  });
}

// A signal from the terminal has reached the application already, so it first gets time to end by itself.
ProcessExit Application::await(Process& process, const std::function<void()>& admit_processes) const {
  constexpr double seconds_to_signal = 1, seconds_to_kill = 10;
  std::optional<std::chrono::steady_clock::time_point> asked;
  for (bool has_signalled = false;; admit_processes()) {
    if (const std::optional<ProcessExit> ending = process.wait_for(Seconds(0))) return *ending;
    const int signal = must_end_ ? SIGTERM : stop_signal_received();
    if (signal == 0) continue;
    if (!asked) asked = std::chrono::steady_clock::now();
    if (seconds_since(*asked) > seconds_to_kill) return process.kill();
    if (seconds_since(*asked) > seconds_to_signal && !std::exchange(has_signalled, true))
      kill(process.id(), signal);
  }
}

void Application::require_service(const ProcessExit& ending) const {
  if (failure_) std::rethrow_exception(failure_);
  if (!has_used_cuda_) throw InputError("{} {} without starting CUDA", quote(words_[0]), ending.text());
}

}  // namespace warpsweep
