// The launches of a declared variant at one point, with their modules loaded and their addresses filled in.
// Queuing them then costs no more than a C++ plugin's launch does.
#include <bit>
#include <cstring>
#include <deque>
#include <warpsweep/detail/elements.hpp>

#include "declared/pointers.hpp"
#include "worker/gpu/fill.hpp"
#include "worker/gpu/gpu.hpp"
#include "worker/gpu/launch.hpp"
#include "worker/variants/launcher.hpp"

namespace warpsweep {
namespace {

class KernelLauncher final : public Launcher {
 public:
  KernelLauncher(const DeclaredVariant& variant, const Preparation& preparation)
      : call_(&preparation.call),
        scope_(preparation.declaration, preparation.point, call_->folder(),
               static_cast<int>(call_->fields().multiprocessors)),
        stream_(static_cast<cudaStream_t>(call_->fields().stream)) {
    const auto* twin = static_cast<const KernelLauncher*>(preparation.twin);
    if (twin != nullptr) modules_ = twin->modules_;
    for (std::size_t i = 0; i < call_->arrays().size(); ++i)
      note_length(preparation.declaration.plugin.buffers[i].name, call_->arrays()[i].length);
    for (std::size_t i = 0; i < variant.launches.size(); ++i)
      add(variant.launches[i], load(preparation.code.files.at(i)));
    for (const auto& [file, module] : modules_) bind_symbols(*module);
    unfilled_scratch_ = scratch_;
    for (const Fill& fill : fills_) unfilled_scratch_.erase(fill.name);
    if (twin == nullptr) return;
    is_first_ = false;
    for (Fill& fill : fills_) fill.is_timed = find_named(twin->fills_, fill.name)->is_timed;
  }

  std::string text() const override { return text_; }
  bool is_pure() const override { return symbols_.empty(); }

  void reset() override {
    for (const auto& [from, to] : symbols_)
      CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, stream_));
    queue_fills(false);
  }

  void launch() override { launch_each_after(nullptr); }

  void launch_each_after(const std::function<void()>& work) override {
    queue_fills(true);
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

  // An application would have to fill such a buffer before every launch, so that is a part of the work.
  std::string review_first_launch() override {
    Strings changed;
    for (Fill& fill : fills_) {
      fill.is_timed = fill.values.bytes == 0 ? !holds_only(fill.buffer, fill.byte)
                                             : compare_bits(fill.buffer, fill.values, Element::u8).count != 0;
      if (fill.is_timed) changed.push_back(fill.name);
    }
    return changed.empty()
               ? ""
               : fmt::format("the time includes filling {}, which the launch changes", join(changed));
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

  // A scratch buffer's `fill`.
  struct Fill {
    std::string name;
    Region buffer;
    Region values;  // Empty if all of its bytes are `byte`.
    std::byte byte{};
    bool is_timed = false;
  };

  void queue_fills(bool timed) const {
    for (const auto& [name, buffer, values, byte, is_timed] : fills_) {
      if (is_timed != timed) continue;
      CUDA_CHECK(values.bytes == 0
                     ? cudaMemsetAsync(buffer.data, static_cast<int>(byte), buffer.bytes, stream_)
                     : cudaMemcpyAsync(buffer.data, values.data, buffer.bytes, cudaMemcpyDefault, stream_));
    }
  }

  // A buffer of an extended plugin is flat, and so is a chunk that has lost the shape of its whole.
  void note_length(const std::string& name, std::uint64_t length) {
    const DeclaredBuffer* declared = find_named(scope_.declaration().buffers, name);
    const bool is_flat = declared == nullptr || declared->is_length;
    if (is_flat || scope_.length(name) != length) scope_.set_shape(name, {length});
  }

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
    for (const DeclaredBuffer& declared : scope_.declaration().buffers) {
      if (declared.symbol.empty()) continue;
      match_symbol(declared, module.facts, scope_);
      CUdeviceptr address = 0;
      std::size_t bytes = 0;
      DRIVER_CHECK(cuModuleGetGlobal_v2, &address, &bytes, module.handle.get(),
                   find_named(module.facts.variables, declared.symbol)->symbol.c_str());
      const Region from = buffer(declared.name);
      if (from.bytes > bytes)
        end_point(Status::skipped, "buffer {} has {} bytes, and {} holds only {}", declared.name, from.bytes,
                  declared.symbol, bytes);
      symbols_.emplace_back(from, Region{std::bit_cast<std::byte*>(address), bytes, Place::device});
    }
  }

  Region buffer(const std::string& name) {
    const Buffer typed = scope_.buffer(name);
    if (const DeclaredBuffer* declared = find_named(scope_.declaration().buffers, name);
        declared != nullptr && !declared->pointers.empty())
      return linked_copy(*declared);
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
    if (const DeclaredBuffer* declared = find_named(all_declared, name); declared->has_fill()) {
      // Each buffer has its own stream of random numbers, and the plugin's buffers have the first ones.
      const std::size_t stream = buffers.size() + static_cast<std::size_t>(declared - all_declared.data());
      const Allocation values(Place::pageable, bytes);
      fill_as_declared(values.region(), *declared, scope_, detail::random_key(call_->fields().seed, stream));
      Fill& fill = fills_.emplace_back(Fill{.name = name, .buffer = region, .byte = *values.region().data});
      if (!holds_only(values.region(), fill.byte)) copy(values.region(), fill.values = allocate());
    }
    return region;
  }

  // The problem's own buffer must stay equal to its file, so the addresses go into a copy. The copy is
  // entered in `linked_` first, since a pointer may lead back to it.
  Region linked_copy(const DeclaredBuffer& declared) {
    if (const auto known = linked_.find(declared.name); known != linked_.end()) return known->second;
    const std::size_t bytes = scope_.bytes(declared.name);
    const Region region{static_cast<std::byte*>(call_->allocate(bytes)), bytes, Place::device};
    linked_[declared.name] = region;
    std::vector<std::byte> linked =
        linked_contents(declared, scope_, [this](const std::string& target) { return buffer(target).data; });
    copy({linked.data(), bytes}, region);
    return region;
  }

  void add(const DeclaredLaunch& declared, const LoadedModule& module) {
    BoundLaunch& bound = launches_.emplace_back();
    const auto admit = [&](const Launch& geometry) {
      DRIVER_CHECK(cuModuleGetFunction, &bound.function, module.handle.get(), geometry.kernel.symbol.c_str());
      require_launch_fits(geometry, bound.function);
    };
    Launch& launch = bound.launch = launch_of(declared, module.facts, scope_, admit);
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

  void* pointer_to(const Address& address) { return buffer(address.buffer).data + address.offset; }

  void* on_device(CUtensorMap& map) {
    const Region region{static_cast<std::byte*>(call_->allocate(sizeof(map))), sizeof(map), Place::device};
    copy({reinterpret_cast<std::byte*>(&map), sizeof(map)}, region);
    return region.data;
  }

  Call* call_;
  Scope scope_;
  cudaStream_t stream_;
  std::map<std::string, std::shared_ptr<const LoadedModule>> modules_;
  std::deque<BoundLaunch> launches_;
  std::map<std::string, Region> scratch_, linked_;
  std::vector<std::pair<Region, Region>> symbols_;  // Each is copied from a buffer before each launch.
  std::vector<Fill> fills_;
  std::string text_;
  bool is_first_ = true;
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
