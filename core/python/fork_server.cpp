#include "python/fork_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "model/settings.hpp"
#include "system/signals.hpp"
#include "system/sockets.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

constexpr int python_socket = 3, python_opened = 5;
constexpr const char* advice_on_python =
    "Python functions need Python 3.10 or later; install it, or name one in WARPSWEEP_PYTHON";

// While this exists, a descendant whose parent ends becomes a child of this process.
struct Adoption : Immovable {
  Adoption() {
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw MachineError("cannot adopt a process: {}", last_error());
  }
  ~Adoption() { prctl(PR_SET_CHILD_SUBREAPER, 0); }
};

}  // namespace

bool send_json(const FileDescriptor& socket, const Json& message) {
  return send_message(socket.get(), message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

// Time is counted in turns, so that a job which was suspended does not wake to a timeout.
std::optional<Json> await_json(const FileDescriptor& socket, Process& process, double timeout) {
  constexpr int turn_milliseconds = 20;
  pollfd watched{socket.get(), POLLIN, 0};
  for (int turns = 0;; ++turns) {
    // A process may answer and leave at once, so the socket is looked at last.
    const bool is_over = process.wait_for(Seconds(0)) || turns * turn_milliseconds / 1e3 > timeout;
    if (poll(&watched, 1, turn_milliseconds) > 0) break;
    throw_if_stopped();
    if (is_over) return std::nullopt;
  }
  const std::optional<std::string> text = receive_message(socket.get());
  return text ? std::optional(Json::parse(*text)) : std::nullopt;
}

void ForkServer::start_if_gone() {
  if (process_ && !process_->wait_for(Seconds(0))) return;
  auto [ours, theirs] = connected_sockets();
  socket_ = std::move(ours);
  output_ = FileDescriptor(memfd_create("python", MFD_CLOEXEC));
  if (!opened_) {
    opened_ = FileDescriptor(memfd_create("opened", MFD_CLOEXEC));
    fcntl(opened_.get(), F_SETFL, O_APPEND);
  }
  try {
    process_.emplace(Command{{chosen_python(), "-u", python_package(), "host"},
                             {{python_socket, theirs.get()},
                              {python_opened, opened_.get()},
                              {STDOUT_FILENO, output_.get()},
                              {STDERR_FILENO, output_.get()}}});
  } catch (const MachineError& error) {
    throw MachineError("{}. {}", error.what(), advice_on_python);
  }
}

void ForkServer::preload(const fs::path& module, const Strings& libraries) {
  const std::scoped_lock lock(mutex_);
  start_if_gone();
  send_json(socket_, {{"module", module.string()}, {"libraries", libraries}});
}

std::unique_ptr<Process> ForkServer::fork(Json request, const std::map<int, int>& descriptors) {
  request["descriptors"] = each_of(descriptors, [](const auto& each) { return each.first; });
  const std::scoped_lock lock(mutex_);
  const Adoption of_the_forked_process;
  start_if_gone();
  has_forked_ = true;
  send_json(socket_, request);
  for (const auto& [theirs, ours] : descriptors) send_descriptor(socket_.get(), ours);
  if (const auto reply = await_json(socket_, *process_, Settings().long_timeout()))
    return std::make_unique<Process>(reply->at("id").get<pid_t>());

  process_->wait_for(Seconds(1));
  const ProcessExit ending = process_->kill();
  const Strings lines = split(read_file(output_), '\n');
  throw MachineError("{} {}{}. {}", chosen_python(),
                     ending.status == unsuitable_python ? "is too old" : ending.text(),
                     lines.empty() ? "" : ": " + printable(lines.back(), 300), advice_on_python);
}

std::set<fs::path> ForkServer::opened_by(const fs::path& module) {
  std::set<fs::path> files;
  for (const std::string& line : split(has_forked_ ? read_file(opened_) : "", '\n')) {
    const Json entry = Json::parse(line, nullptr, false);  // A worker may be writing the last one.
    if (entry.is_array() && entry.at(0) == module.string()) files.insert(entry.at(1).get<std::string>());
  }
  return files;
}

PythonHelper::PythonHelper(ForkServer& server, const Json& request) {
  auto [ours, theirs] = connected_sockets();
  socket = std::move(ours);
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  process = server.fork(
      request,
      {{STDOUT_FILENO, nowhere.get()}, {STDERR_FILENO, nowhere.get()}, {python_socket, theirs.get()}});
}

}  // namespace warpsweep
