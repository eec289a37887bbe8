// The sums of a matrix's rows, with two features of Hopper: tiles that the tensor memory accelerator (TMA)
// copies, and blocks of a cluster that read each other's shared memory.
#include <cooperative_groups.h>
#include <cuda.h>

struct Matrix {
  const float* values;
  unsigned rows, columns;
};

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

// A warp a row.
__global__ void plain_sums(Matrix matrix, float* sums) {
  const unsigned row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= matrix.rows) return;
  float sum = 0;
  for (unsigned column = lane; column < matrix.columns; column += 32)
    sum += matrix.values[size_t{row} * matrix.columns + column];
  sum = warp_sum(sum);
  if (lane == 0) sums[row] = sum;
}

__device__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Starts the copy of a box. The barrier's phase ends when all of it has arrived, with zeros beyond the
// matrix.
__device__ void load_box(void* tile, unsigned bytes, const CUtensorMap& map, unsigned row, unsigned column,
                         uint64_t& barrier) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(&barrier)),
               "r"(bytes)
               : "memory");
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
      "[%4];" ::"r"(shared_address(tile)),
      "l"(&map), "r"(column), "r"(row), "r"(shared_address(&barrier))
      : "memory");
}

__device__ void await_phase(uint64_t& barrier, unsigned phase) {
  // NOLINTNEXTLINE(bugprone-infinite-loop): the instruction ends it.
  for (unsigned has_ended = 0; has_ended == 0;)
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(has_ended)
        : "r"(shared_address(&barrier)), "r"(phase % 2)
        : "memory");
}

// A cluster takes ROWS rows, and its blocks take turns at their tiles. A block has a warp for each row.
template <unsigned ROWS, unsigned WIDTH>
__global__ void tiled_sums(const __grid_constant__ CUtensorMap matrix, float* sums, unsigned rows,
                           unsigned columns) {
  __shared__ alignas(128) float tile[ROWS][WIDTH];
  __shared__ float block_sums[ROWS];
  __shared__ uint64_t barrier;
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned first_row = blockIdx.y * ROWS, warp = threadIdx.y, lane = threadIdx.x;
  const bool is_leader = warp == 0 && lane == 0;
  if (is_leader)
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;" ::"r"(shared_address(&barrier))
                 : "memory");

  float sum = 0;
  for (unsigned column = blockIdx.x * WIDTH, phase = 0; column < columns;
       column += gridDim.x * WIDTH, ++phase) {
    __syncthreads();
    if (is_leader) load_box(tile, sizeof(tile), matrix, first_row, column, barrier);
    await_phase(barrier, phase);
    for (unsigned i = lane; i < WIDTH; i += 32) sum += tile[warp][i];
  }
  sum = warp_sum(sum);
  if (lane == 0) block_sums[warp] = sum;

  cluster.sync();
  if (cluster.block_rank() == 0) {
    sum = warp_sum(lane < cluster.num_blocks() ? *cluster.map_shared_rank(&block_sums[warp], lane) : 0);
    if (lane == 0 && first_row + warp < rows) sums[first_row + warp] = sum;
  }
  cluster.sync();  // No block may leave while its shared memory is read.
}
