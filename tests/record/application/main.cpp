// The application that the tests record. It knows nothing of warpsweep, and runs on a GPU or on driver.cpp.
// Each argument names a step, and it prints what each has computed.
#include <cuda.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr const char *scale_floats = "_Z5scaleIfLi3EEvPKT_PS0_iS0_", *add = "_Z3addPKfPfi";
constexpr const char *add_to_total = "_Z12add_to_totalf", *stamp = "_Z5stampPKfPfPx";
constexpr int count = 1000;

CUcontext context = nullptr;
CUmodule module = nullptr;
CUstream stream = nullptr;

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::printf("a call has failed with %d\n", result);
  std::exit(70);
}

void put(CUdeviceptr address, const auto& values) {
  check(cuMemcpyHtoD(address, values.data(), values.size() * sizeof(values[0])));
}

CUdeviceptr upload(const auto& values) {
  CUdeviceptr address = 0;
  check(cuMemAlloc(&address, values.size() * sizeof(values[0])));
  put(address, values);
  return address;
}

// Small whole numbers, with which every order of the arithmetic gives the same bits.
template <class T = float>
CUdeviceptr numbers(std::size_t length, std::size_t first = 1) {
  std::vector<T> values(length);
  for (std::size_t i = 0; i < length; ++i) values[i] = static_cast<T>(first + i % 997);
  return upload(values);
}

void show(CUdeviceptr address, std::size_t length) {
  std::vector<float> values(length);
  check(cuMemcpyDtoH(values.data(), address, length * sizeof(float)));
  std::printf("%.1f\n", std::accumulate(values.begin(), values.end(), 0.0));
}

CUfunction function(const char* symbol) {
  CUfunction found = nullptr;
  check(cuModuleGetFunction(&found, module, symbol));
  return found;
}

void launch(const char* symbol, unsigned items, auto... values) {
  std::array<void*, sizeof...(values)> arguments{&values...};
  check(cuLaunchKernel(function(symbol), (items + 127) / 128, 1, 1, 128, 1, 1, 0, stream, arguments.data(),
                       nullptr));
}

void set_variable(const char* symbol, const auto& values) {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  check(cuModuleGetGlobal(&address, &bytes, module, symbol));
  put(address, values);
}

void scale(int length, int room) {
  const CUdeviceptr x = numbers(static_cast<std::size_t>(length)),
                    y = numbers(static_cast<std::size_t>(room), 5000);
  launch(scale_floats, static_cast<unsigned>(length), x, y, length, 0.5F);
  show(y, static_cast<std::size_t>(room));
  for (const CUdeviceptr each : {x, y}) check(cuMemFree(each));
}

void add_thrice() {
  const CUdeviceptr x = numbers(count), y = numbers(count);
  for (int turn = 0; turn < 3; ++turn) launch(add, count, x, y, count);
  show(y, count);
}

// Its arrays share one block, with data of others before them.
void use_pool(const char* symbol) {
  const CUdeviceptr pool = numbers(8192), x = pool + 4096 * sizeof(float), y = pool + 6144 * sizeof(float);
  launch(symbol, count, x, y, count);
  show(pool, 8192);
}

// The second launch writes the values that the first has left.
void scale_twice(std::size_t room) {
  const CUdeviceptr x = numbers(count), y = numbers(room, 5000);
  for (int turn = 0; turn < 2; ++turn) launch(scale_floats, count, x, y, count, 0.5F);
  show(y, room);
}

// The fractions are zeros, before and after.
void split() {
  const CUdeviceptr wholes = numbers(count, 5000);
  launch("_Z5splitPKfPfS1_i", count, numbers(count), wholes, upload(std::vector<float>(count)), count);
  show(wholes, count);
}

// That row has zeros already.
void clear_last() {
  std::array<CUdeviceptr, 34> rows{};
  for (CUdeviceptr& row : rows) row = upload(std::vector<float>(128));
  put(rows[0], std::vector<float>(128, 1));
  launch("_Z10clear_lastPPfiS_", 128, upload(rows), static_cast<int>(rows.size()), numbers(128));
}

void list_odd() {
  constexpr int length = 1 << 18;
  launch("_Z8list_oddPKfPiS1_i", length, numbers(length), upload(std::vector<int>(length)),
         upload(std::array{0}), length);
}

// Another thread keeps writing to a neighbour of its arrays.
void scale_beside_copies() {
  constexpr int length = 1024;
  const CUdeviceptr x = numbers(1 << 22), y = x + 2 * length * sizeof(float);
  const std::jthread copier([&](const std::stop_token& stop) {
    check(cuCtxSetCurrent(context));
    for (int turn = 0; !stop.stop_requested(); ++turn) put(x + (1 << 23), std::array{turn});
  });
  launch(scale_floats, length, x, y, length, 0.5F);
  show(y, length);
}

void redirect_total() {
  const CUdeviceptr total = numbers(1);
  set_variable("total", std::array{total});
  launch(add_to_total, 1, 2.F);
  show(total, 1);
}

void count_positives(bool notes_array, CUdeviceptr ticks, int length = count) {
  launch("_Z15count_positivesPKfibPx", count, numbers(count), length, notes_array, ticks);
}

void sum_rows() {
  struct {
    CUdeviceptr rows, sums;
    int count;
    double weight;
    char sign;
  } job{};
  const CUdeviceptr pair = numbers(256);
  job = {upload(std::array{numbers(128, 7), pair, pair + 128 * sizeof(float), numbers(128, 9)}), numbers(128),
         4, 0.25, -1};
  set_variable("taps", std::array{2.F, 3.F});
  set_variable("bias", std::array{numbers(128, 11)});
  launch("_Z8sum_rows4Rows", 128, job);
  show(job.sums, 128);
}

// As cuBLAS does, it packs the arguments itself.
void launch_packed() {
  struct {
    CUdeviceptr x, y;
    long long n;
    float a;
    unsigned char b;
  } packed{numbers(count), numbers(count), count, -1.5F, 200};
  std::size_t bytes = offsetof(decltype(packed), b) + 1;
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                             CU_LAUNCH_PARAM_END};
  CUlaunchAttribute cooperative{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  cooperative.value.cooperative = 1;
  const CUlaunchConfig config{4, 1, 1, 256, 1, 1, 64, stream, &cooperative, 1};
  check(cuLaunchKernelEx(&config, function("plain"), nullptr, extra.data()));
  show(packed.y, count);
}

void capture_add() {
  const CUdeviceptr x = numbers(count), y = numbers(count);
  CUgraph graph = nullptr;
  check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  launch(add, count, x, y, count);
  check(cuStreamEndCapture(stream, &graph));
}

void use_texture() {
  CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {numbers(count), CU_AD_FORMAT_FLOAT, 1, count * sizeof(float)};
  const CUDA_TEXTURE_DESC kind{};
  CUtexObject texture = 0;
  check(cuTexObjectCreate(&texture, &resource, &kind, nullptr));
  launch("sample", 1, texture, numbers(1, 5));
}

void use_managed_memory() {
  CUdeviceptr y = 0;
  check(cuMemAllocManaged(&y, count * sizeof(float), CU_MEM_ATTACH_GLOBAL));
  launch(add, count, numbers(count), y, count);
  show(y, count);
}

void scale_in_threads() {
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      check(cuCtxSetCurrent(context));
      for (int turn = 0; turn < 50; ++turn) scale(count, count);
    });
  }
}

// It goes on with its first module, although a later one has kernels of the same names.
void load_other_module() {
  CUmodule other = nullptr;
  check(cuModuleLoad(&other, "other.cubin"));
}

}  // namespace

int main(int words, char** word) {
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  check(cuModuleLoad(&module, "kernels.cubin"));
  const std::map<std::string, std::function<void()>> steps{
      {"scale", [] { scale(count, count); }},
      {"part", [] { scale(count, 3 * count); }},
      {"large", [] { scale(3 << 20, 3 << 20); }},
      {"doubles",
       [] {
         launch("_Z5scaleIdLi2EEvPKT_PS0_iS0_", 100, numbers<double>(100), numbers<double>(100), 100, 0.1);
       }},
      {"twice", [] { scale_twice(count); }},
      {"twice-part", [] { scale_twice(3 * std::size_t{count}); }},
      {"ones", [] { launch("_Z6negateILi1EEvPKfPfi", count, numbers(count), numbers(count), count); }},
      {"fours", [] { launch("_Z6negateILi4EEvPKfPfi", count / 4, numbers(count), numbers(count), count); }},
      {"split", split},
      {"clear", clear_last},
      {"odd", list_odd},
      {"stamp", [] { launch(stamp, 128, numbers(128), numbers(128), upload(std::vector<long long>(128))); }},
      {"only-stamp",
       [] { launch(stamp, 128, CUdeviceptr{0}, CUdeviceptr{0}, upload(std::vector<long long>(128))); }},
      {"pool-stamp",
       [] {
         const CUdeviceptr pool = numbers(1024);
         launch(stamp, 128, pool, pool + 1024, pool + 2048);
       }},
      {"drain",
       [] { launch("_Z5drainPKfPiPf", 128, numbers(128), upload(std::vector<int>(128)), numbers(128)); }},
      {"add", add_thrice},
      {"pool", [] { use_pool(add); }},
      {"left", [] { use_pool("_Z8add_leftPKfPfi"); }},
      {"copies", scale_beside_copies},
      {"total", [] { launch(add_to_total, 1, 2.F); }},
      {"redirected", redirect_total},
      {"count", [] { count_positives(false, 0); }},
      {"noted-count", [] { count_positives(true, 0); }},
      {"only-note",
       [] {
         set_variable("last_counted", std::array{numbers(1)});
         count_positives(true, 0, 0);
       }},
      {"stamped-count", [] { count_positives(true, upload(std::vector<long long>(1))); }},
      {"rows", sum_rows},
      {"packed", launch_packed},
      {"graph", capture_add},
      {"texture", use_texture},
      {"managed", use_managed_memory},
      {"idle", [] { launch("idle", 1, numbers(count)); }},
      {"threads", scale_in_threads},
      {"other", load_other_module},
      {"echo", [] { std::putchar(std::getchar()); }},
      {"wait", [] { std::puts("waiting"), std::fflush(stdout), sleep(8); }},
      {"fail", [] { std::exit(42); }},
  };
  for (int i = 1; i < words; ++i) steps.at(word[i])();
}
