// Pairs of kernels for `warpsweep explain`. The two of a pair give the same answer, and differ in one
// thing.

__device__ unsigned thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

// With SPREAD, neighbouring threads take elements that lie n / 32 apart.
template <bool SPREAD>
__global__ void triple(const unsigned* in, unsigned* out, unsigned n) {
  const unsigned thread = thread_in_grid();
  const unsigned i = SPREAD ? thread % 32 * (n / 32) + thread / 32 : thread;
  out[i] = 3 * in[i];
}

// Each thread reads along its own row of a tile. Without padding, a warp's 32 rows start in the same bank.
template <int PADDING>
__global__ void weigh_rows(const unsigned* in, unsigned* out) {
  __shared__ unsigned tile[32][32 + PADDING];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  tile[warp][lane] = in[thread_in_grid()];
  __syncthreads();
  unsigned sum = 0;
  for (unsigned step = 0; step < 32; ++step) sum = 3 * sum + tile[lane][(warp + step) % 32];
  out[thread_in_grid()] = sum;
}

// It keeps 96 values alive. Blocks of up to 1024 threads leave a thread at most 64 registers for them.
template <int MAX_THREADS>
__global__ void __launch_bounds__(MAX_THREADS, 1) stir(const unsigned* in, unsigned* out, int rounds) {
  constexpr int count = 96;
  const unsigned seed = in[thread_in_grid()];
  unsigned state[count];
#pragma unroll
  for (int i = 0; i < count; ++i) state[i] = seed + i;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) state[i] += seed * state[(i + 11) % count];
  }
  unsigned sum = 0;
#pragma unroll
  for (const unsigned value : state) sum += value;
  out[thread_in_grid()] = sum;
}

// Any grid covers the input, so a small one only leaves multiprocessors idle.
__global__ void triple_in_strides(const unsigned* in, unsigned* out, unsigned n) {
  for (unsigned i = thread_in_grid(); i < n; i += gridDim.x * blockDim.x) out[i] = 3 * in[i];
}

// Only every fourth element needs a long loop. With GROUPED, those of a block all go to the same warps.
template <bool GROUPED>
__global__ void hash_every_fourth(const unsigned* in, unsigned* out, int rounds) {
  const unsigned quarter = blockDim.x / 4;
  const unsigned place = GROUPED ? threadIdx.x % quarter * 4 + threadIdx.x / quarter : threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + place;
  unsigned value = in[i];
  if (i % 4 == 0) {
    for (int round = 0; round < rounds; ++round) value = value * 2654435761U ^ (value >> 15);
  }
  out[i] = value;
}

// Raises each element to the power 2^doublings, by squaring or by multiplying that many times.
template <bool SQUARES>
__global__ void power(const unsigned* in, unsigned* out, int doublings) {
  const unsigned base = in[thread_in_grid()] | 1U;
  unsigned value = base;
  for (int step = 0; step < (SQUARES ? doublings : (1 << doublings) - 1); ++step)
    value *= SQUARES ? value : base;
  out[thread_in_grid()] = value;
}

// Counts the elements by their last four bits. With PER_BLOCK, a block first counts its own in shared memory.
template <bool PER_BLOCK>
__global__ void count_endings(const unsigned* in, unsigned* counts, unsigned n) {
  constexpr unsigned endings = 16;
  __shared__ unsigned own[endings];
  if (threadIdx.x < endings) own[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = thread_in_grid(); i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&(PER_BLOCK ? own : counts)[in[i] % endings], 1);
  __syncthreads();
  if (PER_BLOCK && threadIdx.x < endings) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

// The value is a float, but a Literal of type double takes each step through double precision. Both types
// round the same exact result.
template <class Literal>
__global__ void settle(const unsigned* in, unsigned* out, int rounds) {
  float value = static_cast<float>(in[thread_in_grid()] % 1024);
  for (int round = 0; round < rounds; ++round) value = value * Literal{0.75} + Literal{100};
  out[thread_in_grid()] = __float_as_uint(value);
}

__global__ void triple_fours(const uint4* in, uint4* out) {
  const uint4 four = in[thread_in_grid()];
  out[thread_in_grid()] = {3 * four.x, 3 * four.y, 3 * four.z, 3 * four.w};
}
