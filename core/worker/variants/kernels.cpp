// The launches of a declared variant at one point, with their modules loaded and their addresses filled in.
// Queuing them then costs no more than a C++ plugin's launch does.
#include <bit>
#include <cstring>
#include <deque>

#include "worker/gpu/gpu.hpp"
#include "worker/gpu/launch.hpp"
#include "worker/variants/bound_buffers.hpp"

namespace warpsweep {
namespace {

class KernelLauncher final : public Launcher {
 public:
  KernelLauncher(const DeclaredVariant& variant, const Preparation& preparation, const KernelLauncher* twin)
      : buffers_(preparation, twin != nullptr ? &twin->buffers_ : nullptr),
        stream_(static_cast<cudaStream_t>(preparation.call.fields().stream)),
        is_first_(twin == nullptr) {
    if (twin != nullptr) modules_ = twin->modules_;
    for (std::size_t i = 0; i < variant.launches.size(); ++i)
      add(variant.launches[i], load(preparation.code.files.at(i)));
    for (const auto& [file, module] : modules_) bind_symbols(*module);
    unfilled_scratch_ = buffers_.unfilled_scratch();
  }

  std::string text() const override { return text_; }
  bool is_pure() const override { return symbols_.empty() && results_.empty(); }

  void reset() override {
    for (const auto& [from, to] : symbols_)
      CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, stream_));
    buffers_.queue_fills(false);
  }

  void launch() override { launch_each_after(nullptr); }

  void launch_each_after(const std::function<void()>& work) override {
    buffers_.queue_fills(true);
    for (auto& [each, function, addresses] : launches_) {
      if (work) work();
      if (const CUresult result = queue_launch(each, function, stream_, addresses.data());
          result != CUDA_SUCCESS)
        throw PointEnded{Status::failed, describe(result)};
      // Such a kernel traps, and CUDA gives no cause. The first launch is neither timed nor captured.
      if (is_first_ && each.kernel.may_sync_grid && !each.is_cooperative) {
        if (const cudaError_t error = cudaStreamSynchronize(stream_); error != cudaSuccess)
          end_point(Status::failed, "{}; {}", describe(error), advice_on_grid_sync);
      }
    }
    is_first_ = false;
  }

  std::string review_first_launch() override { return buffers_.review(); }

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
    if (const auto known = modules_.find(file); known != modules_.end()) return *known->second;
    LoadedModule module;
    module.facts = Module::read(file);
    CUmodule handle = nullptr;
    if (const CUresult result = DRIVER_FUNCTION(cuModuleLoadData)(&handle, module.facts.cubin.data());
        result != CUDA_SUCCESS)
      throw PointEnded{result == CUDA_ERROR_OUT_OF_MEMORY ? Status::skipped : Status::failed,
                       "its code cannot be loaded: " + describe(result)};
    module.handle.reset(handle);
    return *(modules_[file] = std::make_shared<const LoadedModule>(std::move(module)));
  }

  void bind_symbols(const LoadedModule& module) {
    for (const DeclaredBuffer& declared : buffers_.scope().declaration().buffers) {
      if (declared.symbol.empty()) continue;
      match_symbol(declared, module.facts, buffers_.scope());
      CUdeviceptr address = 0;
      std::size_t bytes = 0;
      DRIVER_CHECK(cuModuleGetGlobal_v2, &address, &bytes, module.handle.get(),
                   find_named(module.facts.variables, declared.symbol)->symbol.c_str());
      const Region from = buffers_[declared.name];
      if (from.bytes > bytes)
        end_point(Status::skipped, "buffer {} has {} bytes, and {} holds only {}", declared.name, from.bytes,
                  declared.symbol, bytes);
      const Region variable{std::bit_cast<std::byte*>(address), from.bytes, Place::device};
      const Role role = buffers_.scope().buffer(declared.name).role;
      if (is_read(role)) symbols_.emplace_back(from, variable);
      if (!is_written(role) || passed_.contains(declared.name)) continue;
      if (modules_.size() > 1)
        end_point(
            Status::failed,
            "launches with different defines each have a variable {} of their own, so pass {} as an argument",
            declared.symbol, declared.name);
      results_.push_back({variable, from, is_read(role)});
    }
  }

  void add(const DeclaredLaunch& declared, const LoadedModule& module) {
    BoundLaunch& bound = launches_.emplace_back();
    const auto admit = [&](const Launch& geometry) {
      DRIVER_CHECK(cuModuleGetFunction, &bound.function, module.handle.get(), geometry.kernel.symbol.c_str());
      require_launch_fits(geometry, bound.function);
    };
    Launch& launch = bound.launch = launch_of(declared, module.facts, buffers_.scope(), admit);
    text_ += launch.text();
    for (Argument& argument : launch.arguments) {
      const auto put = [&](std::size_t offset, const auto& value) {
        std::memcpy(&argument.bytes[offset], static_cast<const void*>(&value), sizeof(value));
      };
      for (const auto& [offset, address] : argument.pointers) put(offset, pointer_to(address));
      for (const auto& [offset, by_pointer, map] : argument.maps) {
        CUtensorMap encoded = encode(map, pointer_to(map.start));
        by_pointer ? put(offset, on_device(encoded)) : put(offset, encoded);
      }
      bound.addresses.push_back(argument.bytes.data());
    }
  }

  void* pointer_to(const Address& address) {
    passed_.insert(address.buffer);
    return buffers_[address.buffer].data + address.offset;
  }

  void* on_device(CUtensorMap& map) {
    const Region region = buffers_.allocate(sizeof(map));
    copy({reinterpret_cast<std::byte*>(&map), sizeof(map)}, region);
    return region.data;
  }

  BoundBuffers buffers_;
  cudaStream_t stream_;
  std::map<std::string, std::shared_ptr<const LoadedModule>> modules_;
  std::deque<BoundLaunch> launches_;
  std::vector<std::pair<Region, Region>> symbols_;  // Each is copied from a buffer before each launch.
  NameSet passed_;  // The buffers among the arguments. Their results are not in a variable.
  std::string text_;
  bool is_first_;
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
    return std::make_unique<KernelLauncher>(variant, preparation,
                                            static_cast<const KernelLauncher*>(preparation.twin));
  } catch (const ArgumentError& error) {
    throw PointEnded{Status::failed, error.message};
  }
}

}  // namespace warpsweep
