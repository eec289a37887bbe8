// Tells the recorder of launches, and holds the application at the one that it wants.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <set>
#include <thread>
#include <utility>

#include "record/agent/launch_calls.hpp"
#include "record/agent/memory_blocks.hpp"
#include "record/agent/recorder.hpp"

namespace warpsweep::agent {
namespace {

// The first parameter of each is the place for the module.
constexpr CUpti_CallbackId module_loads[] = {
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoad, CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData,
    CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx, CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary};
constexpr CUpti_CallbackId capture_starts[] = {
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2_ptsz,
#if CUDA_VERSION >= 12030
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph,
    CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCaptureToGraph_ptsz,
#endif
};
constexpr CUpti_CallbackId capture_ends[] = {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture,
                                             CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture_ptsz};
constexpr CUpti_CallbackId texture_makers[] = {CUPTI_DRIVER_TRACE_CBID_cuTexObjectCreate,
                                               CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate};

bool is_among(const auto& ids, CUpti_CallbackId id) { return std::ranges::count(ids, id) != 0; }

// The other calls that write memory. They need only wait while a launch is held, and there are hundreds.
std::vector<CUpti_CallbackId> writing_calls() {
  std::vector<CUpti_CallbackId> ids;
  const auto get_name = FUNCTION_IN(cupti, cuptiGetCallbackName);
  for (CUpti_CallbackId id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; ++id) {
    const char* name = nullptr;
    if (get_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
    for (const char* start : {"cuMemcpy", "cuMemset", "cuGraphLaunch"}) {
      if (std::string_view(name).starts_with(start)) ids.push_back(id);
    }
  }
  return ids;
}

// The driver may hold its own locks while it announces a cubin, so this only keeps a copy for later.
class Cubins {
 public:
  void add(const CUpti_ModuleResourceData& loaded) {
    const std::scoped_lock lock(mutex_);
    unreported_.push_back({loaded.moduleId, {loaded.pCubin, loaded.cubinSize}});
    last_of_thread = loaded.moduleId;
  }

  // Modules may have kernels of one name, as Triton's configurations do.
  void note_load(const CUpti_CallbackData& call) {
    const std::optional<std::uint32_t> id = std::exchange(last_of_thread, std::nullopt);
    if (call.callbackSite == CUPTI_API_ENTER || !has_succeeded(call)) return;
    const std::scoped_lock lock(mutex_);
    of_module_[*static_cast<const cuModuleLoad_params*>(call.functionParams)->module] = id;
  }

  std::optional<std::uint32_t> of(CUmodule module) {
    const std::scoped_lock lock(mutex_);
    return of_module_[module];
  }

  std::vector<LoadedCubin> take_unreported() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(unreported_, {});
  }

 private:
  static inline thread_local std::optional<std::uint32_t> last_of_thread;

  std::mutex mutex_;
  std::vector<LoadedCubin> unreported_;
  std::map<CUmodule, std::optional<std::uint32_t>> of_module_;
};

class Watch {
 public:
  explicit Watch(Recorder& recorder) : recorder_(&recorder) {}

  void hear(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) noexcept {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const void* loaded = static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor;
      return recorder_->attempt([&] { cubins_.add(*static_cast<const CUpti_ModuleResourceData*>(loaded)); });
    }
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_ENTER) return recorder_->attempt([&] { enter(id, call); });

    if (own_calls == 1) --threads_in_calls_;
    own_calls = std::max(own_calls - 1, 0);
    const bool ends_hold = held_call == id;
    recorder_->attempt([&] { ends_hold ? finish_held(call) : leave(id, call); });
    if (!ends_hold) return;
    held_call.reset();
    gate_.unlock();
  }

 private:
  void enter(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    std::unique_lock lock(gate_);
    if (own_calls++ == 0) ++threads_in_calls_;
    memory_.note(id, call);
    if (is_among(module_loads, id)) cubins_.note_load(call);
    if (is_among(capture_starts, id)) ++captures_;
    if (is_among(texture_makers, id)) has_textures_ = true;

    const std::optional<LaunchCall> launch = LaunchCall::of(id, call.functionParams);
    if (!launch || held_call) return;
    if (!is_wanted(call.symbolName != nullptr ? call.symbolName : launch->symbol(), *launch)) return;
    hold(*launch);
    if (!obey()) return;
    held_call = id;
    lock.release();
  }

  // It takes no lock that a held launch keeps, so that a call which has begun can always end.
  void leave(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    memory_.note(id, call);
    if (is_among(module_loads, id)) cubins_.note_load(call);
    const bool ends_capture =
        is_among(capture_starts, id) ? !has_succeeded(call) : is_among(capture_ends, id);
    if (ends_capture && --captures_ < 0) ++captures_;
  }

  bool is_wanted(std::string_view symbol, const LaunchCall& launch) {
    const bool is_asked = !unwanted_.contains(symbol);
    if (is_asked) launch.function();  // This loads its cubin, which the recorder must see before it answers.
    for (LoadedCubin& cubin : cubins_.take_unreported()) recorder_->report(std::move(cubin));
    if (!is_asked) return false;
    recorder_->report(LaunchAhead{std::string(symbol), captures_ != 0});
    const auto interest = recorder_->receive<Interest>();
    if (interest == Interest::none) unwanted_.emplace(symbol);
    return interest == Interest::hold;
  }

  // Calls that have passed the gate get time to queue their work. That time is limited, since one of them may
  // be waiting for this thread.
  void hold(const LaunchCall& launch) {
    for (int turn = 0; turn < 2000 && threads_in_calls_ > 1; ++turn)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    REQUIRE_CALL(driver, cuCtxSynchronize);
    REQUIRE_CALL(driver, cuFuncGetModule, &held_module_, launch.function());
    recorder_->report(HeldLaunch{launch.shape(), launch.arguments(), cubins_.of(held_module_), memory_.all(),
                                 has_textures_});
  }

  void finish_held(const CUpti_CallbackData& call) {
    answer_with([&] {
      require(*static_cast<const CUresult*>(call.functionReturnValue), "the application's launch");
      require(FUNCTION_IN(driver, cuCtxSynchronize)(), "the application's kernel");
      return OrderResult();
    });
    obey();
  }

  // Returns true if the launch is to run while the application is still held.
  bool obey() {
    while (true) {
      const auto order = recorder_->receive<Order>();
      if (std::holds_alternative<RunLaunch>(order)) return true;
      if (const auto* find = std::get_if<FindVariable>(&order)) answer_with([&] { return carry_out(*find); });
      if (const auto* fill = std::get_if<FillWindow>(&order)) answer_with([&] { return carry_out(*fill); });
      if (const auto* release = std::get_if<Release>(&order)) {
        if (!release->ends_process) return false;
        std::fflush(stdout);
        _exit(0);
      }
    }
  }

  void answer_with(const auto& work) {
    OrderResult result;
    try {
      result = work();
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
    recorder_->report(result);
  }

  OrderResult carry_out(const FindVariable& order) const {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    REQUIRE_CALL(driver, cuModuleGetGlobal_v2, &address, &bytes, held_module_, order.symbol.c_str());
    return {.address = address};
  }

  // The driver checks the address, so memory that was freed unnoticed gives an error instead of a crash.
  OrderResult carry_out(const FillWindow& order) const {
    REQUIRE_CALL(driver, cuMemcpyDtoH_v2, recorder_->window() + order.half * half_window_bytes, order.address,
                 order.bytes);
    return {};
  }

  static inline thread_local std::optional<CUpti_CallbackId> held_call;
  // The number of this thread's calls that have passed the gate and not ended.
  static inline thread_local int own_calls = 0;

  Recorder* recorder_;
  // Each watched call passes it on entry. The thread of a held launch keeps it until that launch returns.
  std::recursive_mutex gate_;
  std::atomic<int> threads_in_calls_ = 0;
  MemoryBlocks memory_;
  Cubins cubins_;
  std::atomic<int> captures_ = 0;  // Waiting for the GPU would spoil a capture, in whichever thread.
  bool has_textures_ = false;
  std::set<std::string, std::less<>> unwanted_;
  CUmodule held_module_ = nullptr;
};

}  // namespace

void watch_launches(Recorder& recorder) {
  static Watch& watch = *new Watch(recorder);
  CUpti_SubscriberHandle subscriber = nullptr;
  const CUpti_CallbackFunc hear = [](void*, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void* data) { watch.hear(domain, id, data); };
  REQUIRE_CALL(cupti, cuptiSubscribe, &subscriber, hear, nullptr);
  REQUIRE_CALL(cupti, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
               CUPTI_CBID_RESOURCE_MODULE_LOADED);
  // An older CUPTI refuses the calls that it does not know, which its application cannot make either.
  const auto enable = [&](const auto& ids) {
    for (const CUpti_CallbackId id : ids)
      FUNCTION_IN(cupti, cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  };
  enable(LaunchCall::calls());
  enable(MemoryBlocks::calls());
  enable(writing_calls());
  enable(module_loads);
  enable(capture_starts);
  enable(capture_ends);
  enable(texture_makers);
}

}  // namespace warpsweep::agent
