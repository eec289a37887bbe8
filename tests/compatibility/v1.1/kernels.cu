// Plain kernels for the declarations of sweep.yaml and search.yaml.
#ifndef BIAS
#define BIAS 0
#endif

__constant__ unsigned char letters[4];

template <class T, int ITEMS>
__global__ void scale(const T* x, T* y, float gain, bool negate, unsigned n) {
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned i = (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
    if (i < n) y[i] = (negate ? -gain : gain) * x[i] + static_cast<T>(letters[i % 4] + BIAS);
  }
}

template <class T>
__global__ void copy(const T* from, T* to, unsigned n) {
  extern __shared__ double staged[];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  staged[threadIdx.x] = from[i];
  to[i] = static_cast<T>(staged[threadIdx.x]);
}

__global__ void count(unsigned* total, const unsigned* start, unsigned n) {
  *total += start != nullptr ? *start : n;
}

__global__ void add(const float* a, const float* b, float* c, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    c[i] = a[i] + b[i];
}
