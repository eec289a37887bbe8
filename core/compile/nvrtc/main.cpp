// The child process in which NVRTC compiles, one request after another. NVRTC gains little from threads, and
// a compiler that crashes or hangs must not take the run with it. Its argument is the path of libnvrtc.so.
#include <nvrtc.h>
#include <sys/resource.h>

#include <boost/dll/shared_library.hpp>
#include <cstdio>

#include "compile/nvrtc/opened_files.hpp"
#include "model/nvrtc_messages.hpp"
#include "system/process.hpp"
#include "system/sockets.hpp"

namespace warpsweep {
namespace {

// The library is that of the toolkit in use, whose headers the source includes, so it is opened at run time.
#define NVRTC(function) library.get<decltype(function)>(#function)

NvrtcReply compile(const boost::dll::shared_library& library, const NvrtcRequest& request) {
  std::vector<const char*> names, texts, options;
  for (const auto& [name, text] : request.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  for (const std::string& option : request.options) options.push_back(option.c_str());
  // Its own cache starts the CUDA driver, which takes longer than most builds do.
  int major = 0, minor = 0;
  NVRTC(nvrtcVersion)(&major, &minor);
  if (std::pair(major, minor) >= std::pair(12, 9)) options.push_back("--no-cache");

  nvrtcProgram program = nullptr;
  NVRTC(nvrtcCreateProgram)(&program, request.source.c_str(), "warpsweep_main.cu",
                            static_cast<int>(names.size()), texts.data(), names.data());
  for (const std::string& name : request.names) NVRTC(nvrtcAddNameExpression)(program, name.c_str());
  take_opened_files();
  const nvrtcResult result =
      NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());

  NvrtcReply reply{.files = take_opened_files()};
  std::size_t bytes = 1;
  NVRTC(nvrtcGetProgramLogSize)(program, &bytes);
  reply.log.resize(bytes);
  NVRTC(nvrtcGetProgramLog)(program, reply.log.data());
  reply.log.pop_back();
  if (result == NVRTC_SUCCESS && NVRTC(nvrtcGetCUBINSize)(program, &bytes) == NVRTC_SUCCESS) {
    reply.cubin.resize(bytes);
    NVRTC(nvrtcGetCUBIN)(program, reply.cubin.data());
    NVRTC(nvrtcGetPTXSize)(program, &bytes);
    reply.ptx.resize(bytes);
    NVRTC(nvrtcGetPTX)(program, reply.ptx.data());
    for (const std::string& name : request.names) {
      const char* symbol = "";
      NVRTC(nvrtcGetLoweredName)(program, name.c_str(), &symbol);
      reply.symbols.emplace_back(symbol);
    }
  }
  NVRTC(nvrtcDestroyProgram)(&program);
  return reply;
}

}  // namespace
}  // namespace warpsweep

// NOLINTNEXTLINE(bugprone-exception-escape): the supervisor reports a compiler that aborts.
int main(int count, char** words) {
  using namespace warpsweep;
  if (count != 2) {
    std::fputs("warpsweep-nvrtc is started by warpsweep; run that instead\n", stderr);
    return static_cast<int>(ExitStatus::bad_input);
  }
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const std::filesystem::path path = words[1];  // Newer Boost would take the bare pointer for an open handle.
  const boost::dll::shared_library library(path);
  while (const auto request = receive_message(nvrtc_socket)) {
    if (!send_message(nvrtc_socket, to_bytes(compile(library, from_bytes<NvrtcRequest>(*request))))) break;
  }
  return 0;
}
