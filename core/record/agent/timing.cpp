// Adds up each kernel's time on the GPU, from CUPTI's activity records.
#include <csignal>
#include <cstdlib>
#include <thread>

#include "record/agent/libraries.hpp"
#include "record/agent/recorder.hpp"

namespace warpsweep::agent {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20;

Recorder* told_of_times = nullptr;  // It is global, since the buffers' callbacks take no user data.

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *bytes = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;
}

// It only saves time, so a CUPTI may refuse it.
void suggest(CUpti_ActivityAttribute attribute, auto value) {
  std::size_t bytes = sizeof(value);
  FUNCTION_IN(cupti, cuptiActivitySetAttribute)(attribute, &bytes, &value);
}

// Later versions of a kernel's record keep these fields in their places.
KernelTimes times_in(std::uint8_t* buffer, std::size_t bytes) {
  KernelTimes times;
  const auto next = FUNCTION_IN(cupti, cuptiActivityGetNextRecord);
  for (CUpti_Activity* record = nullptr; next(buffer, bytes, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (kernel->name == nullptr || kernel->start == 0 || kernel->end < kernel->start) {
      ++times.lost;
      continue;
    }
    KernelTotal& time = times.by_symbol[kernel->name];
    ++time.launches;
    time.nanoseconds += kernel->end - kernel->start;
  }
  return times;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*room*/,
                          std::size_t bytes) {
  told_of_times->attempt([&] {
    KernelTimes times = times_in(buffer, bytes);
    std::size_t dropped = 0;
    FUNCTION_IN(cupti, cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
    times.lost += dropped;
    told_of_times->report(times);
  });
  std::free(buffer);
}

// The flush at the process's exit is the last, since CUPTI is taken down after it.
void flush_times(bool is_last) {
  static std::mutex flushing;
  static bool has_ended = false;
  told_of_times->attempt([&] {
    const std::scoped_lock lock(flushing);
    if (has_ended) return;
    has_ended = is_last;
    FUNCTION_IN(cupti, cuptiActivityFlushAll)(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  });
}

// Resetting a device may drop the records that CUPTI still holds for it.
void CUPTIAPI flush_before_reset(void* /*own*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                                 const void* call) {
  if (static_cast<const CUpti_CallbackData*>(call)->callbackSite == CUPTI_API_ENTER) flush_times(false);
}

// A process that is killed makes no last flush, and then loses only the times since the one before.
void flush_often() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);  // They are meant for the application's own threads.
  while (true) {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    flush_times(false);
  }
}

}  // namespace

void time_kernels(Recorder& recorder) {
  told_of_times = &recorder;
  // Subscribing comes first, since it shows whether another tool has CUPTI, whose buffers this would take
  // away.
  CUpti_SubscriberHandle subscriber = nullptr;
  REQUIRE_CALL(cupti, cuptiSubscribe, &subscriber, flush_before_reset, nullptr);
  REQUIRE_CALL(cupti, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
               CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
  // By default CUPTI clears each buffer in the application's thread, and prepares three on the device.
  suggest(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, std::uint8_t{1});
  suggest(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, std::size_t{1});
  REQUIRE_CALL(cupti, cuptiActivityRegisterCallbacks, give_buffer, take_buffer);
  REQUIRE_CALL(cupti, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  std::atexit([] { flush_times(true); });
  std::thread(flush_often).detach();
}

}  // namespace warpsweep::agent
