// A dot product in two launches: each block sums its part, and then one block sums those sums.

// The sum over a block, in its thread 0. The block is of whole warps.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T of_warp[32];
  const auto warp_sum = [](T own) {
    for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
    return own;
  };
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : T{0});
}

template <class T, int ITEMS>
__global__ void multiply_parts(const T* x, const T* y, T* parts, size_t size) {
  T sum = 0;
#pragma unroll
  for (size_t item = 0; item < ITEMS; ++item) {
    const size_t i = (size_t{blockIdx.x} * ITEMS + item) * blockDim.x + threadIdx.x;
    if (i < size) sum += x[i] * y[i];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) parts[blockIdx.x] = sum;
}

template <class T>
__global__ void add_parts(const T* parts, T* result, size_t count) {
  T sum = 0;
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) sum += parts[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *result = sum;
}
