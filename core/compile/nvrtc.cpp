#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "compile/build_cache.hpp"
#include "compile/main_source.hpp"
#include "compile/processes.hpp"
#include "model/nvrtc_messages.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// Each list has entries such as "NAME VALUE", with commas between them.
std::string macros(std::string_view list) {
  std::string text;
  for (const std::string& entry : split(list, ','))
    text +=
        fmt::format("#ifndef {}\n#define {}\n#endif\n", split(split(entry, '(').at(0)).at(0), trim(entry));
  return text;
}

std::string in_std(std::string_view names) {
  return fmt::format("namespace std {{ using ::{}; }}\n", join(split(names), "; using ::"));
}

// The 64-bit types are `long long`, as in libcu++'s own definitions for NVRTC.
std::string fixed_width_integers() {
  std::string text;
  for (const auto& [width, type] : {std::pair("8", "char"),
                                    {"16", "short"},
                                    {"32", "int"},
                                    {"64", "long long"},
                                    {"ptr", "long long"},
                                    {"max", "long long"}}) {
    text += fmt::format("typedef signed {1} int{0}_t;\ntypedef unsigned {1} uint{0}_t;\n", width, type) +
            in_std(fmt::format("int{0}_t uint{0}_t", width));
  }
  return text +
         macros(
             "INT8_MIN SCHAR_MIN, INT8_MAX SCHAR_MAX, UINT8_MAX UCHAR_MAX, INT16_MIN SHRT_MIN, INT16_MAX "
             "SHRT_MAX, UINT16_MAX USHRT_MAX, INT32_MIN INT_MIN, INT32_MAX INT_MAX, UINT32_MAX UINT_MAX, "
             "INT64_MIN LLONG_MIN, INT64_MAX LLONG_MAX, UINT64_MAX ULLONG_MAX, SIZE_MAX ULONG_MAX, "
             "INT32_C(x) x, UINT32_C(x) x##U, INT64_C(x) x##LL, UINT64_C(x) x##ULL");
}

constexpr const char* algorithms = R"(#ifndef WARPSWEEP_ALGORITHM
#define WARPSWEEP_ALGORITHM
namespace std {
template <class Value_>
constexpr const Value_& min(const Value_& a_, const Value_& b_) { return b_ < a_ ? b_ : a_; }
template <class Value_>
constexpr const Value_& max(const Value_& a_, const Value_& b_) { return a_ < b_ ? b_ : a_; }
}
#endif
)";

std::map<std::string, std::string> make_headers() {
  const std::map<std::string, std::string> c_library{
      {"assert", ""},
      {"float", macros("FLT_MAX 3.402823466e+38F, FLT_MIN 1.175494351e-38F, FLT_EPSILON 1.192092896e-07F, "
                       "DBL_MAX 1.7976931348623157e+308, DBL_MIN 2.2250738585072014e-308, DBL_EPSILON "
                       "2.2204460492503131e-16")},
      {"inttypes", "#include <stdint.h>\n"},
      {"limits",
       macros(
           "CHAR_BIT 8, SCHAR_MIN (-128), SCHAR_MAX 127, UCHAR_MAX 255, SHRT_MIN (-32768), SHRT_MAX 32767, "
           "USHRT_MAX 65535, INT_MAX 2147483647, INT_MIN (-INT_MAX - 1), UINT_MAX 4294967295U, "
           "LONG_MAX 9223372036854775807L, LONG_MIN (-LONG_MAX - 1), ULONG_MAX 18446744073709551615UL, "
           "LLONG_MAX 9223372036854775807LL, LLONG_MIN (-LLONG_MAX - 1), ULLONG_MAX "
           "18446744073709551615ULL")},
      {"math",
       "#define INFINITY __builtin_bit_cast(float, 0x7f800000)\n"
       "#define NAN __builtin_bit_cast(float, 0x7fc00000)\n" +
           macros("HUGE_VALF INFINITY, HUGE_VAL ((double)INFINITY), M_PI 3.14159265358979323846, M_PI_2 "
                  "(M_PI / 2), M_PI_4 (M_PI / 4), M_1_PI 0.31830988618379067154, M_E 2.7182818284590452354, "
                  "M_LN2 0.69314718055994530942, M_LOG2E 1.4426950408889634074, M_SQRT2 "
                  "1.41421356237309504880, M_SQRT1_2 (M_SQRT2 / 2), M_2_SQRTPI 1.12837916709551257390") +
           in_std("abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan "
                  "atan2 sinh cosh tanh erf floor ceil round trunc fmod fmin fmax fma hypot copysign isnan "
                  "isinf isfinite")},
      {"stdbool", ""},
      {"stddef", macros("NULL 0") + in_std("size_t ptrdiff_t")},
      {"stdint", "#include <limits.h>\n" + fixed_width_integers()},
      {"stdio", ""},
      {"stdlib",
       "typedef unsigned short ushort;\ntypedef unsigned int uint;\ntypedef unsigned long ulong;\n"},
      {"string", in_std("memcpy memset")}};

  std::map<std::string, std::string> headers{{"algorithm", algorithms}, {"cuda.h", "#include <stdint.h>\n"}};
  for (const auto& [stem, text] : c_library) {
    headers[stem + ".h"] =
        fmt::format("#ifndef WARPSWEEP_{0}_H\n#define WARPSWEEP_{0}_H\n{1}#endif\n", stem, text);
    headers["c" + stem] = fmt::format("#include <{}.h>\n", stem);
  }
  for (const char* name : {"array", "limits", "type_traits", "utility"})
    headers[name] =
        fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name);
  return headers;
}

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
  if (!has_text(join(options), "-std=")) options.emplace_back("-std=c++20");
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

fs::path standard_header_folder() {
  static const std::map<std::string, std::string> headers = make_headers();
  static std::mutex mutex;
  const std::scoped_lock one_thread_writes(mutex);
  Hash all;
  for (const auto& [name, text] : headers) all.add(name).add(text);
  fs::path folder = cache_folder() / all.text('h');
  make_folders(folder);
  std::optional<TemporaryFolder> own;  // Other processes may be reading, so each file appears by a rename.
  for (const auto& [name, text] : headers) {
    if (std::error_code missing; fs::file_size(folder / name, missing) == text.size()) continue;
    if (!own) own.emplace(folder);
    OutputFile(own->path() / name, OutputFile::Mode::truncate).write(text);
    fs::rename(own->path() / name, folder / name);
  }
  return folder;
}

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
