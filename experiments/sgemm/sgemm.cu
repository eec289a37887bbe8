// c = a b, for row-major matrices of floats.

// An element of c a thread. a is m by `depth`, and b is `depth` by n.
__global__ void multiply_plainly(const float* a, const float* b, float* c, unsigned m, unsigned n,
                                 unsigned depth) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (unsigned k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// Floats that move in one access.
template <int count>
struct alignas(4 * count) Pack {
  float at[count];
};

// A block's tile of a matrix on its way from global to shared memory, spread over the threads' registers.
template <int rows, int columns, int width, int threads>
struct StagedTile {
  static constexpr int packs = rows * columns / width, packs_a_thread = (packs + threads - 1) / threads;
  Pack<width> held[packs_a_thread];

  // Calls visit(pack, row, column) for each of this thread's packs.
  template <class Visit>
  __device__ void for_each(Visit visit) {
#pragma unroll
    for (int i = 0; i < packs_a_thread; ++i) {
      const int pack = i * threads + threadIdx.x;
      if (packs % threads == 0 || pack < packs)
        visit(held[i], pack * width / columns, pack * width % columns);
    }
  }

  __device__ void load(const float* corner, int n) {
    for_each([=](Pack<width>& pack, int row, int column) {
      pack = *reinterpret_cast<const Pack<width>*>(corner + row * n + column);
    });
  }
};

// A thread's `count` rows or columns lie in runs of up to four, and the runs of neighbouring threads adjoin.
// A warp then reads shared memory in wide accesses without bank conflicts.
template <int count, int threads>
struct Runs {
  static constexpr int length = count < 4 ? count : 4;
  using Run = Pack<length>;

  __device__ static int place(int thread, int i) {
    return (i / length * threads + thread) * length + i % length;
  }

  __device__ static void read(const float* line, int thread, float (&values)[count]) {
#pragma unroll
    for (int i = 0; i < count; i += length) {
      const Run run = *reinterpret_cast<const Run*>(line + place(thread, i));
#pragma unroll
      for (int j = 0; j < length; ++j) values[i + j] = run.at[j];
    }
  }
};

// A block's job: a tile of c, and the range of k to sum over. Here that is all of k, so the sums are final.
struct WholeTile {
  unsigned row, column;  // In tiles.
  int begin, end;

  template <int count>
  __device__ static void put(Pack<count>& to, const Pack<count>& sums) {
    to = sums;
  }
};

// A block computes BM x BN elements of c, in steps of BK along k, and each thread TM x TN of those. It loads
// WIDTH floats at a time. With PREFETCH, the next step's loads are under way while this one computes. m, n
// and `depth` must be multiples of BM, BN and BK.
template <int BM, int BN, int BK, int TM, int TN, int WIDTH, int PAD, int UNROLL, bool PREFETCH, class Tile>
__device__ __forceinline__ void multiply_tile(const float* a, const float* b, float* c, int n, int depth,
                                              Tile tile) {
  constexpr int across = BN / TN, down = BM / TM;
  using Rows = Runs<TM, down>;
  using Columns = Runs<TN, across>;
  __shared__ __align__(16) float a_tile[BK][BM + PAD], b_tile[BK][BN];  // The tile of a is transposed.
  StagedTile<BM, BK, WIDTH, across * down> next_a;
  StagedTile<BK, BN, WIDTH, across * down> next_b;
  const int x = threadIdx.x % across, y = threadIdx.x / across;
  const auto load = [&](int k) {
    next_a.load(a + tile.row * BM * depth + k, depth);
    next_b.load(b + k * n + tile.column * BN, n);
  };

  float sums[TM][TN] = {};
  if (PREFETCH) load(tile.begin);
  for (int step = tile.begin; step < tile.end; step += BK) {
    if (!PREFETCH) load(step);
    next_a.for_each([&](const Pack<WIDTH>& pack, int row, int k) {
      for (int i = 0; i < WIDTH; ++i) a_tile[k + i][row] = pack.at[i];
    });
    next_b.for_each([&](const Pack<WIDTH>& pack, int k, int column) {
      *reinterpret_cast<Pack<WIDTH>*>(&b_tile[k][column]) = pack;
    });
    __syncthreads();
    if (PREFETCH && step + BK < tile.end) load(step + BK);
#pragma unroll UNROLL
    for (int k = 0; k < BK; ++k) {
      float left[TM], right[TN];
      Rows::read(a_tile[k], y, left);
      Columns::read(b_tile[k], x, right);
      for (int i = 0; i < TM; ++i) {
        for (int j = 0; j < TN; ++j) sums[i][j] += left[i] * right[j];
      }
    }
    __syncthreads();
  }

  float* corner = c + tile.row * BM * n + tile.column * BN;
#pragma unroll
  for (int i = 0; i < TM; ++i) {
#pragma unroll
    for (int j = 0; j < TN; j += Columns::length) {
      typename Columns::Run run;
      for (int k = 0; k < Columns::length; ++k) run.at[k] = sums[i][j + k];
      float* place = corner + Rows::place(y, i) * n + Columns::place(x, j);
      Tile::put(*reinterpret_cast<typename Columns::Run*>(place), run);
    }
  }
}

// For square matrices, one stride serves all three.
template <int BM, int BN, int BK, int TM, int TN, int WIDTH, int PAD, int UNROLL, bool PREFETCH>
__global__ void __launch_bounds__(BM / TM * (BN / TN))
    multiply_tiles(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n) {
  const WholeTile tile{blockIdx.y, blockIdx.x, 0, n};
  multiply_tile<BM, BN, BK, TM, TN, WIDTH, PAD, UNROLL, PREFETCH>(a, b, c, n, n, tile);
}

template <int BM, int BN, int BK, int TM, int TN>
__global__ void __launch_bounds__(BM / TM * (BN / TN))
    multiply_rectangles(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                        int n, int depth) {
  multiply_tile<BM, BN, BK, TM, TN, 4, 4, 8, true>(a, b, c, n, depth,
                                                   WholeTile{blockIdx.y, blockIdx.x, 0, depth});
}
