// What the supervisor asks of a warpsweep-nvrtc process, and its reply.
#pragma once

#include "model/fields.hpp"

namespace warpsweep {

constexpr int nvrtc_socket = 3;  // The file descriptor that the process starts with.

struct NvrtcRequest {
  std::string source;
  Strings options;
  Strings names;                               // Expressions for kernels and for the addresses of variables.
  std::map<std::string, std::string> headers;  // Texts that take the place of the files of these names.
};

struct NvrtcReply {
  std::string log;
  std::string ptx, cubin;  // Empty if the source did not compile.
  Strings symbols;         // The mangled form of each name.
  Strings files;           // Those that NVRTC has opened.
};

WARPSWEEP_FIELDS(NvrtcRequest, source, options, names, headers)
WARPSWEEP_FIELDS(NvrtcReply, log, ptx, cubin, symbols, files)

}  // namespace warpsweep
