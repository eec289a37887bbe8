// Divides each row by its root mean square and multiplies it by the weights, in bfloat16 with sums in float.
#include <cuda_bf16.h>

// LANES threads of a warp share a row, and read it two elements at a time.
template <int LANES>
__global__ void rms_norm(const __nv_bfloat162* x, const __nv_bfloat162* weight, __nv_bfloat162* y, int rows,
                         int pairs, float epsilon) {
  const int thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int row = thread / LANES, lane = thread % LANES;
  const size_t first = static_cast<size_t>(row) * pairs;
  const int end = row < rows ? pairs : 0;

  float squares = 0;
  for (int i = lane; i < end; i += LANES) {
    const float2 value = __bfloat1622float2(x[first + i]);
    squares += value.x * value.x + value.y * value.y;
  }
  for (int distance = LANES / 2; distance > 0; distance /= 2)
    squares += __shfl_xor_sync(~0U, squares, distance);

  const float scale = rsqrtf(squares / static_cast<float>(2 * pairs) + epsilon);
  for (int i = lane; i < end; i += LANES) {
    const float2 value = __bfloat1622float2(x[first + i]), factor = __bfloat1622float2(weight[i]);
    y[first + i] = __floats2bfloat162_rn(value.x * scale * factor.x, value.y * scale * factor.y);
  }
}
