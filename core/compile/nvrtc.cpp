#include "compile/nvrtc.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compile/cubin.hpp"
#include "compile/main_source.hpp"
#include "compile/nvrtc_headers.hpp"
#include "model/error.hpp"
#include "model/nvrtc_messages.hpp"
#include "system/channel.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr int builds_per_process = 100;  // So that whatever NVRTC keeps between builds cannot pile up.

// People give nvcc's flags. Most are NVRTC's too, and one that it refuses sends the source to nvcc.
Strings options_of(const CompileTask& task, const fs::path& standard_headers) {
  static const Strings always_on =
      split("-O2 -O3 --extended-lambda --expt-extended-lambda --expt-relaxed-constexpr");
  const Flags& flags = task.file->flags;
  Strings options{"-arch=sm_" + target_of(task), "-default-device"};
  for (const std::string& word : flags.options) {
    if (!word.starts_with('-')) {
      options.back() += "=" + word;
    } else if (!contains(always_on, word) && !word.starts_with("-gencode")) {
      options.push_back(word);
    }
  }
  if (join(options).find("-std=") == std::string::npos) options.emplace_back("-std=c++20");
  for (const auto& folders : {flags.include_folders, {standard_headers}, task.toolchain->include_folders}) {
    for (const fs::path& folder : folders) options.push_back("-I" + folder.string());
  }
  return options;
}

NvrtcRequest request_of(const CompileTask& task, const fs::path& standard_headers) {
  NvrtcRequest request{main_source(task), options_of(task, standard_headers), wanted_names(task)};
  // NVRTC refuses a byte order mark, with which Visual Studio saves its sources.
  const std::string text = read_file(task.file->path);
  if (without_bom(text) != text) request.headers[task.file->path] = without_bom(text);
  return request;
}

}  // namespace

void NvrtcProcess::start(const Toolchain& toolchain) {
  standard_headers_ = standard_header_folder();
  std::array<int, 2> sockets{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    throw MachineError("cannot start a compiler: {}", last_error());
  socket_ = FileDescriptor(sockets[0]);
  const FileDescriptor theirs(sockets[1]);
  const FileDescriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  // NVRTC looks for its library of built-in functions by name alone.
  Strings folders = split(environment_variable("LD_LIBRARY_PATH"), ':');
  folders.insert(folders.begin(), toolchain.nvrtc.parent_path());
  process_.emplace(
      Command{.words = {installation() / "libexec/warpsweep/warpsweep-nvrtc", toolchain.nvrtc},
              .descriptors = {{nvrtc_socket, theirs.get()},
                              {STDOUT_FILENO, nowhere.get()},
                              {STDERR_FILENO, nowhere.get()}},
              .environment = {{"LD_LIBRARY_PATH", join(folders, ":")}, {"CUDA_CACHE_DISABLE", "1"}}});
  builds_ = 0;
}

CompileResult NvrtcProcess::compile(const CompileTask& task, CompilerWatch& watch) {
  if (!process_ || builds_ == builds_per_process) start(*task.toolchain);
  ++builds_;
  send_message(socket_.get(), to_bytes(request_of(task, standard_headers_)));
  if (!watch.wait(*process_, task.timeout, socket_.get())) {
    process_.reset();
    return {.ending = fmt::format("NVRTC was killed after {:g} s", task.timeout)};
  }
  const std::optional<std::string> bytes = receive_message(socket_.get());
  if (!bytes) {
    const ProcessExit ending = process_->wait_for(std::chrono::seconds(1)).value_or(ProcessExit{});
    process_.reset();
    return {.ending = "NVRTC " + ending.text(), .was_interrupted = true};
  }
  auto reply = from_bytes<NvrtcReply>(*bytes);
  std::erase_if(reply.files,
                [&](const std::string& file) { return file.starts_with(standard_headers_.native()); });
  return {
      .product = reply.cubin.empty() ? "" : make_module(task, std::move(reply.cubin), reply.symbols).encode(),
      .log = std::move(reply.log),
      .ending = "NVRTC made no machine code",
      .headers = {reply.files.begin(), reply.files.end()}};
}

}  // namespace warpsweep
