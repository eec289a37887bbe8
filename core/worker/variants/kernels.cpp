// The launches of a declared variant at one point, with their modules loaded and their addresses filled in.
// Queuing them then costs no more than a C++ plugin's launch does.
#include <bit>
#include <cstring>
#include <deque>
#include <warpsweep/detail/elements.hpp>

#include "declared/launches.hpp"
#include "worker/gpu/fill.hpp"
#include "worker/gpu/gpu.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {
namespace {

void require_grid_fits(const Dimensions& grid) {
  constexpr Dimensions largest{INT32_MAX, UINT16_MAX, UINT16_MAX};
  if (grid.x > largest.x || grid.y > largest.y || grid.z > largest.z)
    end_point(Status::skipped, "needs a grid of {} blocks; the largest is {}", to_string(grid),
              to_string(largest));
  if (grid.count() == 0) end_point(Status::skipped, "its grid is {}, which has no blocks", to_string(grid));
}

// Also makes the opt-in for more than 48 KiB of shared memory.
void require_resources(CUfunction function, const Dimensions& block, std::uint64_t dynamic_bytes) {
  const auto attribute = [function](CUfunction_attribute which) {
    return static_cast<std::uint64_t>(function_attribute(function, which));
  };
  require_block_fits(block);
  if (const std::uint64_t threads = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
      block.count() > threads) {
    end_point(
        Status::skipped,
        "block {} has {} threads; with {} registers a thread and its launch bounds, this kernel allows {}",
        to_string(block), block.count(), attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), threads);
  }
  const std::uint64_t bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + dynamic_bytes;
  if (const std::uint64_t limit = device_limit(cudaDevAttrMaxSharedMemoryPerBlockOptin); bytes > limit)
    end_point(Status::skipped, "needs {} bytes of shared memory a block; this GPU allows {}", bytes, limit);
  if (dynamic_bytes > attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES))
    DRIVER_CHECK(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 static_cast<int>(dynamic_bytes));
}

class KernelLauncher final : public Launcher {
 public:
  KernelLauncher(const DeclaredVariant& variant, const Preparation& preparation)
      : call_(&preparation.call),
        scope_(preparation.declaration, preparation.point, call_->folder()),
        stream_(static_cast<cudaStream_t>(call_->fields().stream)) {
    for (std::size_t i = 0; i < call_->arrays().size(); ++i)
      scope_.set_shape(preparation.declaration.plugin.buffers[i].name, {call_->arrays()[i].length});
    for (std::size_t i = 0; i < variant.launches.size(); ++i)
      add(variant.launches[i], load(preparation.code.files.at(i)));
  }

  std::string text() const override { return text_; }

  // Queues the copies to symbols, and the fills of scratch buffers.
  void reset() override {
    for (const auto& [from, to] : copies_)
      CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, stream_));
  }

  void launch() override {
    const auto narrow = [](std::uint64_t count) { return static_cast<unsigned>(count); };
    for (auto& [each, function, addresses] : launches_) {
      const CUresult result = DRIVER_FUNCTION(cuLaunchKernel)(
          function, narrow(each.grid.x), narrow(each.grid.y), narrow(each.grid.z), narrow(each.block.x),
          narrow(each.block.y), narrow(each.block.z), narrow(each.shared_bytes), stream_, addresses.data(),
          nullptr);
      if (result != CUDA_SUCCESS) throw PointEnded{Status::failed, describe(result)};
    }
  }

 private:
  static void unload(CUmodule module) { DRIVER_FUNCTION(cuModuleUnload)(module); }
  struct LoadedModule {
    Module facts;
    Owned<CUmodule, unload> handle;
  };
  struct BoundLaunch {
    Launch launch;
    CUfunction function = nullptr;
    std::vector<void*> addresses;  // Of the arguments.
  };

  const LoadedModule& load(const std::string& file) {
    LoadedModule& module = modules_[file];
    if (module.handle) return module;
    module.facts = Module::read(file);
    CUmodule handle = nullptr;
    if (const CUresult result = DRIVER_FUNCTION(cuModuleLoadData)(&handle, module.facts.cubin.data());
        result != CUDA_SUCCESS)
      throw PointEnded{result == CUDA_ERROR_OUT_OF_MEMORY ? Status::skipped : Status::failed,
                       "its code cannot be loaded: " + describe(result)};
    module.handle.reset(handle);

    for (const DeclaredBuffer& declared : scope_.declaration().buffers) {
      if (declared.symbol.empty()) continue;
      match_symbol(declared, module.facts, scope_);
      CUdeviceptr address = 0;
      std::size_t bytes = 0;
      DRIVER_CHECK(cuModuleGetGlobal_v2, &address, &bytes, handle,
                   find_named(module.facts.variables, declared.symbol)->symbol.c_str());
      const Region from = buffer(declared.name);
      if (from.bytes > bytes)
        end_point(Status::skipped, "buffer {} has {} bytes, and {} holds only {}", declared.name, from.bytes,
                  declared.symbol, bytes);
      copies_.emplace_back(from, Region{std::bit_cast<std::byte*>(address), bytes, Place::device});
    }
    return module;
  }

  Region buffer(const std::string& name) {
    const Buffer typed = scope_.buffer(name);
    const std::vector<Buffer>& buffers = scope_.declaration().plugin.buffers;
    if (const Buffer* own = find_named(buffers, name)) {
      const warpsweep_array& array = call_->arrays()[static_cast<std::size_t>(own - buffers.data())];
      return {static_cast<std::byte*>(array.data), bytes_of(array, typed), Place::device};
    }
    if (const auto known = scratch_.find(name); known != scratch_.end()) return known->second;

    const std::size_t bytes = bytes_of({.length = scope_.length(name)}, typed);
    const auto allocate = [&] {
      return Region{static_cast<std::byte*>(call_->allocate(bytes)), bytes, Place::device};
    };
    const Region region = scratch_[name] = allocate();
    const std::vector<DeclaredBuffer>& all_declared = scope_.declaration().buffers;
    if (const DeclaredBuffer* declared = find_named(all_declared, name); declared->from) {
      // Each buffer has its own stream of random numbers, and the plugin's buffers have the first ones.
      const std::size_t stream = buffers.size() + static_cast<std::size_t>(declared - all_declared.data());
      const Allocation values(Place::pageable, bytes);
      fill_as_declared(values.region(), *declared, scope_, detail::random_key(call_->fields().seed, stream));
      copy(values.region(), copies_.emplace_back(allocate(), region).first);
    }
    return region;
  }

  void add(const DeclaredLaunch& declared, const LoadedModule& module) {
    auto& [launch, function, addresses] = launches_.emplace_back(launch_of(declared, module.facts, scope_));
    DRIVER_CHECK(cuModuleGetFunction, &function, module.handle.get(), launch.kernel.symbol.c_str());
    require_resources(function, launch.block, launch.shared_bytes);
    require_grid_fits(launch.grid);
    text_ += launch.text();
    for (auto& [bytes, pointers] : launch.arguments) {
      for (const auto& [offset, name] : pointers) {
        const Region region = buffer(name);
        std::memcpy(&bytes[offset], static_cast<const void*>(&region.data), sizeof(void*));
      }
      addresses.push_back(bytes.data());
    }
  }

  Call* call_;
  Scope scope_;
  cudaStream_t stream_;
  std::map<std::string, LoadedModule> modules_;
  std::deque<BoundLaunch> launches_;
  std::map<std::string, Region> scratch_;
  std::vector<std::pair<Region, Region>> copies_;  // From and to, before each launch.
  std::string text_;
};

}  // namespace

std::unique_ptr<Launcher> prepare_kernels(const Preparation& preparation) {
  const DeclaredVariant& variant =
      *find_named(preparation.declaration.variants, preparation.point["variant"]);
  // With `extends`, the sweep file was not refused for this, since the other plugin allows the mode.
  if (preparation.point.is_pipelined()) {
    if (const std::string why = why_not_divisible(variant, preparation.declaration); !why.empty())
      end_point(Status::skipped, "{}", why);
  }
  try {
    return std::make_unique<KernelLauncher>(variant, preparation);
  } catch (const ArgumentError& error) {
    throw PointEnded{Status::failed, error.message};
  }
}

}  // namespace warpsweep
