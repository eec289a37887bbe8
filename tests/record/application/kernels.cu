// The kernels of the application that the tests record. on_host.hpp also compiles them for the CPU.

template <class T, int FACTOR>
__global__ void scale(const T* x, T* y, int n, T offset) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] = x[i] * FACTOR + offset;
}

__global__ void add(const float* x, float* y, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += x[i];
}

// It reads one element before the array that it is given.
__global__ void add_left(const float* x, float* y, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += x[i - 1];
}

template <int ITEMS>
__global__ void negate(const float* x, float* y, int n) {
  const int first = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
  for (int i = first; i < first + ITEMS && i < n; ++i) y[i] = -x[i];
}

__global__ void split(const float* x, float* wholes, float* fractions, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= n) return;
  wholes[i] = static_cast<float>(static_cast<int>(x[i]));
  fractions[i] = x[i] - wholes[i];
}

// Its signature does not show that it writes the last row.
__global__ void clear_last(float** rows, int count, float* y) {
  y[threadIdx.x] += rows[0][threadIdx.x];
  rows[count - 1][threadIdx.x] = 0;
}

__global__ void list_odd(const float* x, int* places, int* count, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n && static_cast<int>(x[i]) % 2 == 1) places[atomicAdd(count, 1)] = i;
}

// It reads `pending` before it writes it.
__global__ void drain(const float* x, int* pending, float* y) {
  y[threadIdx.x] += x[threadIdx.x] + static_cast<float>(pending[threadIdx.x]);
  pending[threadIdx.x] = 0;
}

// What it leaves in `ticks` differs from launch to launch.
__global__ void stamp(const float* x, float* y, long long* ticks) {
  ticks[threadIdx.x] = clock64();
  if (y != nullptr) y[threadIdx.x] += x[threadIdx.x];
}

struct Rows {
  const float* const* rows;
  float* sums;
  int count;
  double weight;
  char sign;
};

__constant__ float taps[2];
__device__ const float* bias;
__device__ int first_row[1] = {1};

__global__ void sum_rows(Rows job) {
  const int i = static_cast<int>(threadIdx.x);
  for (int row = first_row[0]; row < job.count; ++row)
    job.sums[i] += static_cast<float>(job.weight * job.sign) * taps[row % 2] * job.rows[row][i] + bias[i];
}

__device__ float spare_total;
__device__ float* total = &spare_total;

__global__ void add_to_total(float amount) {
  if (threadIdx.x == 0) *total += amount;
}

__device__ int positives;
__device__ const float* last_counted;

__global__ void count_positives(const float* x, int n, bool notes_array, long long* ticks) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n && x[i] > 0) atomicAdd(&positives, 1);
  if (i == 0 && notes_array) last_counted = x;
  if (i == 0 && ticks != nullptr) *ticks = clock64();
}

extern "C" __global__ void plain(const float* x, float* y, long long n, float a, unsigned char b) {
  const long long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + static_cast<float>(b);
}

extern "C" __global__ void sample(cudaTextureObject_t texture, float* y) {
  y[0] = tex1Dfetch<float>(texture, 0);
}

extern "C" __global__ void idle(float* /*y*/) {}

void* instances[] = {reinterpret_cast<void*>(scale<float, 3>), reinterpret_cast<void*>(scale<double, 2>),
                     reinterpret_cast<void*>(negate<1>), reinterpret_cast<void*>(negate<4>)};
