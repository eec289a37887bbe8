#include <fcntl.h>
#include <unistd.h>

#include "compile/cubin.hpp"
#include "compile/main_source.hpp"
#include "compile/processes.hpp"
#include "compile/stand_ins.hpp"
#include "model/nvrtc_messages.hpp"
#include "system/host.hpp"
#include "system/sockets.hpp"

namespace warpsweep {
namespace {

constexpr int builds_per_process = 100;  // So that whatever NVRTC keeps between builds cannot pile up.

// People give nvcc's flags. Most are NVRTC's too, and one that it refuses sends the source to nvcc.
Strings options_of(const CompileTask& task, const fs::path& standard_headers) {
  static const Strings without_effect = split(
      "-O0 -O1 -O2 -O3 -g -m64 --extended-lambda --expt-extended-lambda -extended-lambda "
      "--expt-relaxed-constexpr -Xcompiler --compiler-options -Xlinker --linker-options -ccbin");
  const Flags& flags = task.file->flags;
  Strings options{"-arch=sm_" + task.target().machine, "-default-device"};
  for (const std::string& word : flags.options) {
    if (word.starts_with('-'))
      options.push_back(word);
    else
      options.back() += "=" + word;
  }
  std::erase_if(options, [](const std::string& option) {
    return contains(without_effect, option.substr(0, option.find('=')));
  });
  append(options, early_macros(task));
  if (!has_text(join(options), "-std=")) options.emplace_back("-std=c++20");
  for (const auto& folders : {flags.include_folders, {standard_headers}, task.toolchain->include_folders}) {
    for (const fs::path& folder : folders) options.push_back("-I" + folder.string());
  }
  return options;
}

}  // namespace

void NvrtcProcess::start(const Toolchain& toolchain) {
  standard_headers_ = standard_header_folder();
  auto [ours, theirs] = connected_sockets();
  socket_ = std::move(ours);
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
  return pruned_or_whole(task, [&](bool may_prune) { return ask(task, may_prune, watch); });
}

CompileResult NvrtcProcess::ask(const CompileTask& task, bool may_prune, CompilerWatch& watch) {
  if (!process_ || builds_ == builds_per_process) start(*task.toolchain);
  ++builds_;
  const EditedSources sources(task, "", may_prune);
  NvrtcRequest request{main_source(task, sources), options_of(task, standard_headers_), wanted_names(task)};
  for (const auto& [original, copy] : sources.copies()) request.headers[copy.place] = copy.text;
  send_message(socket_.get(), to_bytes(request));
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
  return {.product = reply.cubin.empty() ? ""
                                         : encode_with(read_signatures(task, reply.symbols, reply.ptx),
                                                       std::move(reply.cubin)),
          .log = std::move(reply.log),
          .ending = "NVRTC made no machine code",
          .headers = {reply.files.begin(), reply.files.end()},
          .was_pruned = sources.is_pruned(),
          .has_shared_function = has_shared_function(reply.ptx),
          .uses_shared_memory = uses_shared_memory(reply.ptx)};
}

}  // namespace warpsweep
