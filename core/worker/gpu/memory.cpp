#include "worker/gpu/memory.hpp"

#include <cstring>
#include <random>

#include "model/clock.hpp"
#include "system/host.hpp"
#include "system/parallel.hpp"
#include "worker/gpu/gpu.hpp"
#include "worker/gpu/pages.hpp"
#include "worker/gpu/upkeep_kernels.hpp"

namespace warpsweep {
namespace {

constexpr double always_fits = 4 << 20;  // Less is not worth asking the system about.

// A low estimate of how fast the driver wipes freed device memory. No API says when the wiping is done.
constexpr std::size_t wiped_bytes_per_ns = 200;
std::chrono::steady_clock::time_point wiped_at;

// The memory of the last Loan. It lasts as long as the worker's context.
Allocation& spare() {
  static Allocation& kept = *new Allocation;
  return kept;
}

cudaError_t allocate_on_device(void** data, std::size_t bytes) {
  const cudaError_t error = cudaMalloc(data, bytes);
  if (error != cudaErrorMemoryAllocation || !spare()) return error;
  spare() = {};
  return cudaMalloc(data, bytes);
}

[[noreturn]] void no_room(Place place, double bytes) {
  constexpr std::array names{"host", "pinned", "device"};
  const auto available = static_cast<double>(free_bytes(place));
  const std::string supply =
      bytes > available ? fmt::format("{:.0f} ({}) are available", available, format_bytes(available))
                        : "the system refused them, perhaps by a ulimit";
  end_point(Status::skipped, "needs {:.0f} bytes ({}) of {} memory; {}", bytes, format_bytes(bytes),
            names.at(static_cast<std::size_t>(place)), supply);
}

void copy_on_host(const std::byte* from, std::byte* to, std::size_t bytes) {
  parallel_ranges(bytes, 1 << 18, [=](std::size_t begin, std::size_t end) {
    std::memcpy(to + begin, from + begin, end - begin);
  });
}

// The driver stages a pageable upload on one thread. This does it on all, into two pinned pieces in turn.
class Stage {
 public:
  static constexpr std::size_t piece_bytes = std::size_t{16} << 20;

  // Pinning huge pages is quicker than allocating pinned memory. Where it fails, the copies are only slower.
  Stage() {
    if (cudaHostRegister(pieces_.region().data, pieces_.region().bytes, 0) != cudaSuccess) cudaGetLastError();
  }

  void upload(Region from, Region to) {
    for (std::size_t offset = 0, turn = 0; offset < from.bytes; offset += piece_bytes, turn ^= 1) {
      const std::size_t bytes = std::min(piece_bytes, from.bytes - offset);
      std::byte* piece = pieces_.region().data + turn * piece_bytes;
      CUDA_CHECK(cudaEventSynchronize(sent_.at(turn).get()));
      copy_on_host(from.data + offset, piece, bytes);
      CUDA_CHECK(cudaMemcpyAsync(to.data + offset, piece, bytes, cudaMemcpyHostToDevice, worker_stream()));
      CUDA_CHECK(cudaEventRecord(sent_.at(turn).get(), worker_stream()));
    }
  }

 private:
  Allocation pieces_{Place::pageable, 2 * piece_bytes};
  std::array<Event, 2> sent_{make_event(), make_event()};
};

// Random words that read as floats between 2 and 4. With NaN or very unlike magnitudes, a stray
// `y[n] += x[n]` would leave the guard as it was.
std::vector<std::byte> guard_pattern(std::size_t bytes, std::size_t salt) {
  std::vector<std::byte> pattern(bytes);
  std::minstd_rand random(salt + 1);
  random.discard(4);
  for (std::size_t i = 0; i < bytes; i += sizeof(std::uint32_t)) {
    const auto word = static_cast<std::uint32_t>(0x40000000 | (random() >> 8));
    std::memcpy(&pattern[i], &word, sizeof(word));
  }
  return pattern;
}

}  // namespace

std::uint64_t free_bytes(Place place) {
  // An integrated GPU shares the host's memory, and CUDA counts the file cache there as taken.
  if (place != Place::device || device_limit(cudaDevAttrIntegrated) != 0) {
    const std::uint64_t available = available_memory();
    return available - available / 32;  // Page tables and the driver need some too.
  }
  std::size_t free = 0, total = 0;
  CUDA_CHECK(cudaMemGetInfo(&free, &total));
  return free + spare().region().bytes;
}

void require_room(Place place, double bytes) {
  const auto fits = [&] { return bytes <= always_fits || bytes <= static_cast<double>(free_bytes(place)); };
  if (fits()) return;
  drop_reserved_pages();
  if (!fits()) no_room(place, bytes);
}

bool has_room_to_spare(Place place, double bytes) {
  return bytes <= always_fits || 2 * bytes <= static_cast<double>(free_bytes(place));
}

void wait_until_freed_memory_is_wiped() { std::this_thread::sleep_until(wiped_at); }

void note_freed_on_device(std::size_t bytes) {
  const std::chrono::nanoseconds wiping(bytes / wiped_bytes_per_ns);
  wiped_at = std::max(wiped_at, std::chrono::steady_clock::now()) + wiping;
}

Allocation::Allocation(Place place, std::size_t bytes) {
  const std::size_t at_least_one = std::max<std::size_t>(bytes, 1);
  void* data = nullptr;
  if (place != Place::device) require_room(place, static_cast<double>(bytes));
  if (place == Place::pageable) {
    data = map_pages(bytes);
  } else {
    const cudaError_t error = place == Place::device
                                  ? allocate_on_device(&data, at_least_one)
                                  : cudaHostAlloc(&data, at_least_one, cudaHostAllocMapped);
    if (error != cudaErrorMemoryAllocation)
      check_cuda(error, place == Place::device ? "cudaMalloc" : "cudaHostAlloc", __FILE_NAME__, __LINE__);
    cudaGetLastError();
  }
  if (data == nullptr) no_room(place, static_cast<double>(bytes));
  region_ = {static_cast<std::byte*>(data), bytes, place};
}

Allocation::~Allocation() {
  if (region_.data == nullptr) return;
  if (region_.place == Place::pageable) unmap_pages(region_.data, region_.bytes);
  if (region_.place == Place::pinned) cudaFreeHost(region_.data);
  if (region_.place != Place::device) return;
  cudaFree(region_.data);
  note_freed_on_device(region_.bytes);
}

Loan::Loan(std::size_t bytes) : memory_(std::move(spare())), bytes_(bytes) {
  if (memory_.region().bytes < bytes) {
    memory_ = {};
    memory_ = Allocation(Place::device, bytes);
  }
  queue_demotion(memory_.region(), worker_stream());
}

// What a plugin allocates by itself cannot take the spare memory back, so that is never much of the whole.
Loan::~Loan() {
  std::size_t free = 0, total = 0;
  if (cudaMemGetInfo(&free, &total) == cudaSuccess && memory_.region().bytes <= free / 8)
    spare() = std::move(memory_);
}

void copy(Region from, Region to) {
  if (from.bytes == 0) return;
  if (!from.on_device() && !to.on_device()) {
    copy_on_host(from.data, to.data, from.bytes);
  } else if (from.place == Place::pageable && from.bytes > 2 * Stage::piece_bytes) {
    static Stage& stage = *new Stage;  // Lasts as long as the worker's context.
    stage.upload(from, to);
  } else {
    CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, worker_stream()));
    if (!from.on_device() || !to.on_device()) CUDA_CHECK(cudaStreamSynchronize(worker_stream()));
  }
}

void set_bytes(Region region, std::byte value) {
  if (region.on_device()) {
    CUDA_CHECK(cudaMemsetAsync(region.data, static_cast<int>(value), region.bytes, worker_stream()));
    return;
  }
  parallel_ranges(region.bytes, 1 << 18, [=](std::size_t begin, std::size_t end) {
    std::fill(region.data + begin, region.data + end, value);
  });
}

Allocation clone(Region region, Place place) {
  Allocation twin(place, region.bytes);
  copy(region, twin.region());
  return twin;
}

GuardedBuffer::GuardedBuffer(Place place, std::size_t bytes, std::size_t guard_bytes, std::size_t salt)
    : bytes_(bytes), guard_(guard_pattern(guard_bytes, salt)) {
  const double start = steady_seconds();
  whole_ = Allocation(place, bytes + 2 * guard_bytes);
  alloc_us_ = (steady_seconds() - start) * 1e6;
  cover_guards(std::nullopt);
}

void GuardedBuffer::cover_guards(std::optional<std::byte> value) const {
  std::vector<std::byte> pattern = value ? std::vector(guard_.size(), *value) : guard_;
  for (const std::size_t offset : {std::size_t{0}, guard_.size() + bytes_})
    copy({pattern.data(), pattern.size()}, whole_.region().part(offset, pattern.size()));
}

std::optional<std::int64_t> GuardedBuffer::breach() const {
  std::vector<std::byte> found(guard_.size());
  for (const std::size_t offset : {guard_.size() + bytes_, std::size_t{0}}) {
    copy(whole_.region().part(offset, found.size()), {found.data(), found.size()});
    if (found.empty() || std::memcmp(found.data(), guard_.data(), found.size()) == 0) continue;
    const std::int64_t changed = std::ranges::mismatch(found, guard_).in1 - found.begin();
    return static_cast<std::int64_t>(offset) + changed - static_cast<std::int64_t>(guard_.size());
  }
  return std::nullopt;
}

}  // namespace warpsweep
