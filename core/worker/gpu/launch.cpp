#include "worker/gpu/launch.hpp"

#include <bit>

#include "worker/gpu/gpu.hpp"

namespace warpsweep {
namespace {

unsigned narrow(std::uint64_t count) { return static_cast<unsigned>(count); }

// The driver's form of a launch.
class Configuration : Immovable {
 public:
  Configuration(const Launch& launch, CUstream stream)
      : config_{narrow(launch.grid.x),       narrow(launch.grid.y),
                narrow(launch.grid.z),       narrow(launch.block.x),
                narrow(launch.block.y),      narrow(launch.block.z),
                narrow(launch.shared_bytes), stream,
                attributes_.data(),          0} {
    if (const auto& cluster = launch.cluster)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {narrow(cluster->x), narrow(cluster->y),
                                                               narrow(cluster->z)};
    if (launch.is_cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (launch.is_dependent)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
  }

  const CUlaunchConfig* get() const { return &config_; }

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& attribute = attributes_.at(config_.numAttrs++);
    attribute.id = id;
    return attribute.value;
  }

  std::array<CUlaunchAttribute, 3> attributes_{};
  CUlaunchConfig config_;
};

void require_grid_fits(const Dimensions& grid) {
  constexpr Dimensions largest{INT32_MAX, UINT16_MAX, UINT16_MAX};
  if (grid.x > largest.x || grid.y > largest.y || grid.z > largest.z)
    end_point(Status::skipped, "needs a grid of {} blocks; the largest is {}", to_string(grid),
              to_string(largest));
  if (grid.count() == 0) end_point(Status::skipped, "its grid is {}, which has no blocks", to_string(grid));
}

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

// The cluster that __cluster_dims__ gives a kernel, if it has one.
std::optional<Dimensions> compiled_cluster(CUfunction function) {
  const auto extent = [function](CUfunction_attribute which) {
    return static_cast<std::uint64_t>(function_attribute(function, which));
  };
  const Dimensions cluster{extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                           extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                           extent(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  return cluster.count() != 0 ? std::optional(cluster) : std::nullopt;
}

// Returns how many blocks can be resident at once in such clusters.
std::uint64_t require_cluster_fits(const Launch& launch, CUfunction function) {
  constexpr std::uint64_t portable_blocks = 8;
  const Dimensions &cluster = *launch.cluster, &grid = launch.grid;
  if (cluster.count() == 0 || std::max({cluster.x, cluster.y, cluster.z, cluster.count()}) > portable_blocks)
    end_point(Status::skipped, "its cluster is {} blocks, and a portable one has 1 to {}", to_string(cluster),
              portable_blocks);
  if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0)
    end_point(Status::skipped, "its cluster of {} blocks does not divide its grid of {}", to_string(cluster),
              to_string(grid));
  int clusters = 0;
  DRIVER_CHECK(cuOccupancyMaxActiveClusters, &clusters, function, Configuration(launch, nullptr).get());
  if (clusters == 0)
    end_point(Status::skipped, "a cluster of {} such blocks does not fit this GPU", to_string(cluster));
  return static_cast<std::uint64_t>(clusters) * cluster.count();
}

std::uint64_t resident_blocks(const Launch& launch, CUfunction function) {
  const int each =
      blocks_a_multiprocessor(function, static_cast<int>(launch.block.count()), launch.shared_bytes);
  return static_cast<std::uint64_t>(each) * device_limit(cudaDevAttrMultiProcessorCount);
}

void require_hopper(const char* feature) {
  if (device_limit(cudaDevAttrComputeCapabilityMajor) < 9)
    end_point(Status::skipped, "{} needs a GPU of compute capability 9.0 or later", feature);
}

CUtensorMapDataType data_type_of(const TensorMap& map) {
  if (map.type == "tf32") return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  if (map.type == "tf32_ftz") return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  if (map.type == "float_ftz") return CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ;
  switch (map.element) {
    case Element::u16:
    case Element::i16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case Element::u32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case Element::i32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case Element::u64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    case Element::i64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case Element::f16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case Element::bf16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case Element::f32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    case Element::f64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  }
}

// Each of these enums has 0 for none, and then one value for each power of two from `least` bytes up.
template <class Mode>
Mode mode_of(std::uint64_t bytes, std::uint64_t least) {
  return static_cast<Mode>(std::bit_width(bytes / least));
}

}  // namespace

void require_launch_fits(const Launch& launch, CUfunction function) {
  require_resources(function, launch.block, launch.shared_bytes);
  require_grid_fits(launch.grid);
  if (launch.is_dependent) require_hopper("a dependent launch");
  if (launch.cluster) require_hopper("a cluster");

  Launch whole{.grid = launch.grid,
               .block = launch.block,
               .cluster = launch.cluster,
               .shared_bytes = launch.shared_bytes};
  if (const auto compiled = compiled_cluster(function)) {
    if (launch.cluster.value_or(*compiled) != *compiled)
      end_point(Status::skipped, "its cluster is {} blocks, but the kernel is compiled for {}",
                to_string(*launch.cluster), to_string(*compiled));
    whole.cluster = compiled;
  }
  if (!whole.cluster && !launch.is_cooperative) return;
  const std::uint64_t resident =
      whole.cluster ? require_cluster_fits(whole, function) : resident_blocks(whole, function);
  if (launch.is_cooperative && launch.grid.count() > resident)
    end_point(Status::skipped,
              "a cooperative launch needs all its {} blocks resident at once, and this GPU holds {} of them",
              launch.grid.count(), resident);
}

CUresult queue_launch(const Launch& launch, CUfunction function, CUstream stream, void** arguments) {
  return DRIVER_FUNCTION(cuLaunchKernelEx)(Configuration(launch, stream).get(), function, arguments, nullptr);
}

CUtensorMap encode(const TensorMap& map, void* start) {
  require_hopper("a tensor map");
  Shape strides = map.strides;
  strides.push_back(0);  // The driver refuses a null pointer, even for one dimension.
  CUtensorMap encoded{};
  const CUresult result = DRIVER_FUNCTION(cuTensorMapEncodeTiled)(
      &encoded, data_type_of(map), narrow(map.shape.size()), start, map.shape.data(), strides.data(),
      each_of(map.box, narrow).data(), each_of(map.element_strides, narrow).data(),
      mode_of<CUtensorMapInterleave>(map.interleave, 16), mode_of<CUtensorMapSwizzle>(map.swizzle, 32),
      mode_of<CUtensorMapL2promotion>(map.l2_promotion, 64),
      map.fills_with_nan ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                         : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS)
    end_point(Status::skipped,
              "the driver refuses the tensor map of {}, whose box may exceed shared memory: {}",
              map.start.buffer, describe(result));
  return encoded;
}

}  // namespace warpsweep
