// The child process in which all plugin and CUDA code runs. It answers its supervisor's requests in turn.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "system/process.hpp"
#include "system/signals.hpp"
#include "system/sockets.hpp"
#include "worker/gpu/quiet_host.hpp"
#include "worker/harness.hpp"
#include "worker/probes/counters.hpp"
#include "worker/variants/python.hpp"

namespace warpsweep {
namespace {

Resolution resolve(const std::shared_ptr<const PluginCode>& code, Values values, const fs::path& folder) {
  Point problem;
  for (std::size_t i = 0; const Parameter& parameter : code->declaration.plugin.parameters)
    problem.cells[parameter.column()] = values.at(i++);
  try {
    const auto plugin = open_plugin(code, problem, folder);
    values.resize(plugin->descriptor().parameters.size());  // A sweep file may have added some.
    return resolve_problem(*plugin, values, folder);
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

void tell_supervisor(HostUse use) {
  if (!send_message(worker_socket, encode(Reply(use))) || !receive_message(worker_socket))
    std::_Exit(EXIT_FAILURE);
}

class Server {
 public:
  explicit Server(Heartbeat& heartbeat) : heartbeat_(&heartbeat), harness_(heartbeat) {}

  Reply answer(const Request& request) {
    try {
      return std::visit([this](const auto& each) -> Reply { return serve(each); }, request);
    } catch (const MachineError& error) {
      return ErrorReply{true, error.may_pass, error.what()};
    } catch (const Error& error) {
      return ErrorReply{.message = error.what()};
    }
  }

 private:
  Descriptor serve(const DescribeRequest& request) {
    heartbeat_->enter(Phase::load);
    return load_library(request.library).descriptor();
  }

  std::vector<Resolution> serve(const ResolveRequest& request) {
    heartbeat_->enter(Phase::load);
    if (!request.code.library.empty()) load_library(request.code.library);
    const auto code = std::make_shared<const PluginCode>(request.code);
    return each_of(request.problems, [&](const Values& values) {
      heartbeat_->enter(Phase::resolve);
      return resolve(code, values, request.folder);
    });
  }

  Devices serve(const DevicesRequest& /*request*/) {
    heartbeat_->enter(Phase::open_gpu);
    return list_devices();
  }

  Ceilings serve(const CeilingsRequest& request) { return harness_.measure_ceilings(request.gpu); }
  Ceilings serve(const OpenRequest& request) {
    harness_.open_ahead(request);
    return {};
  }
  MetricVerdict serve(const MetricRequest& request) {
    heartbeat_->enter(Phase::load);
    return {mistake_in_metric(request.name)};
  }
  Measurement serve(const MeasureRequest& request) {
    QuietHost::tell_supervisor = request.compilers_are_running ? tell_supervisor : nullptr;
    return harness_.measure(request);
  }

  Heartbeat* heartbeat_;
  Harness harness_;
};

void depend_on_supervisor() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  // A crash is a row. Writing gigabytes of core for each would stall the sweep.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // If the machine runs out of memory all the same, this is the process to lose.
  const FileDescriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) dprintf(score.get(), "1000");
}

int serve_supervisor() {
  void* shared = mmap(nullptr, sizeof(Heartbeat), PROT_READ | PROT_WRITE, MAP_SHARED, worker_heartbeat, 0);
  if (shared == MAP_FAILED) {
    std::fputs("warpsweep-worker is started by warpsweep; run that instead\n", stderr);
    return static_cast<int>(ExitStatus::bad_input);
  }
  close(worker_heartbeat);
  depend_on_supervisor();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  // Never destroyed: the kernel frees a process's memory faster than the process can.
  static Server& server = *new Server(*static_cast<Heartbeat*>(shared));
  while (const auto request = receive_message(worker_socket)) {
    const Reply reply = server.answer(decode_request(*request));
    std::fflush(stdout);
    if (!send_message(worker_socket, encode(reply))) break;
  }
  return 0;
}

}  // namespace
}  // namespace warpsweep

// Only the supervisor stops a worker. A scheduler signals every process of a job, and a worker that died of
// it would look like a crash of the point that it was measuring.
int main() {  // NOLINT(bugprone-exception-escape): the supervisor reports a worker that aborts.
  for (const int signal : warpsweep::stop_signals) std::signal(signal, SIG_IGN);
  return warpsweep::serve_supervisor();
}

// The same code is also linked as a library, which Python enters here. That has seen to the signals.
extern "C" int warpsweep_serve(decltype(warpsweep::PythonCallbacks::ask) ask,
                               decltype(warpsweep::PythonCallbacks::launch) launch) {
  warpsweep::python_callbacks = {ask, launch};
  return warpsweep::serve_supervisor();
}
