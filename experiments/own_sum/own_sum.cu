// A kernel of one's own, to race those of the array_sum family. A thread adds ITEMS pairs of elements.
template <int ITEMS>
__global__ void add_items(const float* a, const float* b, float* c, size_t size) {
#pragma unroll
  for (size_t item = 0; item < ITEMS; ++item) {
    const size_t i = (size_t{blockIdx.x} * ITEMS + item) * blockDim.x + threadIdx.x;
    if (i < size) c[i] = a[i] + b[i];
  }
}
