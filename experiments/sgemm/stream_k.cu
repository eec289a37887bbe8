// The SGEMM with its work shared out by steps along k instead of by tiles, which is known as Stream-K. Every
// block gets as many steps as the next, so a thin product fills the GPU, and no shape ends in a partial wave.
#include "sgemm.cu"

__global__ void clear(float4* c, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = {};
}

// Other blocks sum over the rest of k, so each adds its sums to a tile that starts as zero.
struct PartOfTile {
  unsigned row, column;  // In tiles.
  int begin, end;

  template <int count>
  __device__ static void put(Pack<count>& to, const Pack<count>& sums) {
    for (int i = 0; i < count; ++i) atomicAdd(&to.at[i], sums.at[i]);
  }

#if __CUDA_ARCH__ >= 900
  __device__ static void put(Pack<4>& to, const Pack<4>& sums) {
    atomicAdd(reinterpret_cast<float4*>(&to), float4{sums.at[0], sums.at[1], sums.at[2], sums.at[3]});
  }
#endif
};

// The whole grid must be resident at once, with BLOCKS blocks on each SM.
template <int BM, int BN, int BK, int TM, int TN, int BLOCKS>
__global__ void __launch_bounds__(BM / TM * (BN / TN), BLOCKS)
    multiply_shares(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                    unsigned m, unsigned n, unsigned depth) {
  const unsigned rows = m / BM, steps_a_tile = depth / BK, steps = rows * (n / BN) * steps_a_tile;
  // The steps left over go to the first blocks, which start on different SMs.
  const unsigned share = steps / gridDim.x, left_over = steps % gridDim.x;
  const auto first_step = [=](unsigned block) { return block * share + min(block, left_over); };

  const unsigned end = first_step(blockIdx.x + 1);
  for (unsigned step = first_step(blockIdx.x); step < end;) {
    const unsigned tile = step / steps_a_tile, first = step % steps_a_tile;
    const unsigned count = min(steps_a_tile - first, end - step);
    const PartOfTile part{tile % rows, tile / rows, int(first * BK), int((first + count) * BK)};
    multiply_tile<BM, BN, BK, TM, TN, 4, 4, 8, true>(a, b, c, n, depth, part);
    step += count;
  }
}
