#include "record/agent/memory_blocks.hpp"

#include <algorithm>

namespace warpsweep::agent {
namespace {

using BlockKind = MemoryBlock::Kind;

template <class Parameters>
const Parameters& as(const void* parameters) {
  return *static_cast<const Parameters*>(parameters);
}

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// Many calls start with the same two parameters, and so share a reader.
MemoryBlock device_block(const void* parameters) {
  const auto& call = as<cuMemAlloc_v2_params>(parameters);
  return {*call.dptr, call.bytesize};
}

MemoryBlock managed_block(const void* parameters) {
  const auto& call = as<cuMemAllocManaged_params>(parameters);
  return {*call.dptr, call.bytesize, BlockKind::managed};
}

MemoryBlock pitched_block(const void* parameters) {
  const auto& call = as<cuMemAllocPitch_v2_params>(parameters);
  return {*call.dptr, *call.pPitch * call.Height};
}

MemoryBlock host_block(const void* parameters) {
  const auto& call = as<cuMemAllocHost_v2_params>(parameters);
  return {address_of(*call.pp), call.bytesize};
}

MemoryBlock registered_block(const void* parameters) {
  const auto& call = as<cuMemHostRegister_v2_params>(parameters);
  return {address_of(call.p), call.bytesize};
}

MemoryBlock mapped_block(const void* parameters) {
  const auto& call = as<cuMemUnmap_params>(parameters);
  return {call.ptr, call.size, BlockKind::mapped};
}

MemoryBlock freed_block(const void* parameters) { return {as<cuMemFree_v2_params>(parameters).dptr, 1}; }

struct MemoryCall {
  CUpti_CallbackId id;
  MemoryBlock (*block)(const void* parameters);
  bool frees = false;
};

constexpr MemoryCall memory_calls[] = {
    {CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, device_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync, device_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz, device_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync, device_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz, device_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged, managed_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2, pitched_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2, host_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostAlloc, host_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostRegister_v2, registered_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemMap, mapped_block},
    {CUPTI_DRIVER_TRACE_CBID_cuMemUnmap, mapped_block, true},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, freed_block, true},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync, freed_block, true},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz, freed_block, true},
    {CUPTI_DRIVER_TRACE_CBID_cuMemFreeHost, freed_block, true},
    {CUPTI_DRIVER_TRACE_CBID_cuMemHostUnregister, freed_block, true},
};

}  // namespace

std::vector<CUpti_CallbackId> MemoryBlocks::calls() {
  std::vector<CUpti_CallbackId> ids;
  for (const MemoryCall& each : memory_calls) ids.push_back(each.id);
  return ids;
}

// A block is dropped before it is freed, and listed after it is made. A new block also replaces any that it
// overlaps, since destroying a context frees memory without a call.
void MemoryBlocks::note(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const MemoryCall* known = std::ranges::find(memory_calls, id, &MemoryCall::id);
  if (known == std::end(memory_calls) || known->frees != (call.callbackSite == CUPTI_API_ENTER)) return;
  if (!known->frees && !has_succeeded(call)) return;
  const MemoryBlock block = known->block(call.functionParams);
  if (block.bytes == 0) return;

  const std::scoped_lock lock(mutex_);
  auto first = blocks_.lower_bound(block.address);
  if (first != blocks_.begin() && std::prev(first)->second.end() > block.address) --first;
  blocks_.erase(first, blocks_.lower_bound(block.end()));
  if (!known->frees) blocks_[block.address] = block;
}

// One array may span several mappings.
std::vector<MemoryBlock> MemoryBlocks::all() {
  const std::scoped_lock lock(mutex_);
  std::vector<MemoryBlock> joined;
  for (const auto& [address, block] : blocks_) {
    if (block.kind == BlockKind::mapped && !joined.empty() && joined.back().kind == BlockKind::mapped &&
        joined.back().end() == address) {
      joined.back().bytes += block.bytes;
    } else {
      joined.push_back(block);
    }
  }
  return joined;
}

}  // namespace warpsweep::agent
